# A pipeline: each task starts from the work of those that it depends on.
name: tests-then-docs
tasks:
  - name: tests
    prompt: Make the tests pass.
    success_criteria:
      - { type: test_passes, command: npm test }
  - name: docs
    depends_on: [tests]
    prompt: Write a USAGE.md that has an Example of this package's API.
    success_criteria:
      - { type: file_exists, path: USAGE.md, contains: Example }
