export function addWatchCommands(): void {}
