export function addSetupCommands(): void {}
