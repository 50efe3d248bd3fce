export function addTemporalCommands(): void {}
