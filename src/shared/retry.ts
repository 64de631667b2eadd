import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` after a short random pause while its error `isBusy`. After `timeoutMs`, that error is thrown too. */
export async function retryWhile<T>(isBusy: (error: unknown) => unknown, timeoutMs: number, attempt: () => T) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      await sleep(2 + Math.random() * 20);
    }
  }
}
