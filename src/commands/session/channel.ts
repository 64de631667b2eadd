import { errorMessage } from '../../shared/errors.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import type { ClientCalls, Message, Remote, Requests } from './protocol.ts';

export type Client = Remote<ClientCalls>;

/**
 * Answers the one request that arrives in `lines`. The signal that `handlers` gets is aborted when the input ends, which
 * means that the client has gone.
 */
export async function serveRequest(
  lines: AsyncIterable<string>,
  write: (line: string) => void,
  handlers: (client: Client, gone: AbortSignal) => Remote<Requests>,
): Promise<void> {
  const waiting = new Map<number, (answer: Omit<Message, 'id'>) => void>();
  const gone = new AbortController();
  const send = (message: Message) => write(`${JSON.stringify(message)}\n`);
  const call = (name: string, args: unknown[]) =>
    new Promise((resolve, reject) => {
      if (gone.signal.aborted) return reject(new Error('The client has gone.'));
      const id = waiting.size + 1;
      waiting.set(id, ({ value, error }) => (error === undefined ? resolve(value) : reject(new Error(error))));
      send({ id, name, args });
    });
  const client = new Proxy({} as Client, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        call(name, args),
  });

  async function answer({ name, args = [] }: Message): Promise<void> {
    try {
      send({
        id: 0,
        value: await Reflect.apply(handlers(client, gone.signal)[name as keyof Requests], undefined, args),
      });
    } catch (error) {
      send({ id: 0, error: await maskSecrets(errorMessage(error)) });
    }
  }

  let answered: Promise<void> | undefined;
  for await (const line of lines) {
    const message: Message = JSON.parse(line);
    if (message.name) answered ??= answer(message);
    else waiting.get(message.id)?.(message);
  }
  gone.abort();
  for (const settle of waiting.values()) settle({ error: 'The client has gone.' });
  await answered;
}
