# A task: one prompt, in this folder, retried in a fresh context until its criteria pass.
name: make-tests-pass
prompt: Make the tests pass.
max_retries: 3
timeout_minutes: 30
escalation: revert
success_criteria:
  - { type: test_passes, command: npm test }
