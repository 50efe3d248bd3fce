/** A mistake in what the user gave or has installed. It is printed without a stack, and the exit code is 2. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
