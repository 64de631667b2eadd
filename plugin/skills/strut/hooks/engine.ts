// Asks strut's engine. Each request gets a process of its own, so an idle session holds none.
import type { ClientCalls, Message, Remote, Requests } from '../../../../src/commands/session/protocol.ts';
import type { Client } from './client.d.ts';

export interface Listener {
  calls: Remote<ClientCalls>;
  /** Gets a function that interrupts the request. */
  onStart(interrupt: () => Promise<void>): void;
}

export async function clientFolder($: Client): Promise<string> {
  return (await $.env.get('CLAUDE_CONFIG_DIR')) || `${await $.env.get('HOME')}/.claude`;
}

export async function askEngine<Name extends keyof Requests>(
  $: Client,
  name: Name,
  args: Parameters<Requests[Name]>,
  listener?: Listener,
): Promise<ReturnType<Requests[Name]>> {
  const argv = ['sh', `${await clientFolder($)}/strut/bin/strut`, 'session'];
  const { token } = await $.process.open({ argv, env: { CLAUDE_CODE_SESSION_ID: await $.session.id() } });
  // A write fails only if the process has ended, which the next read reports.
  const send = (message: Message) => $.process.send({ token, text: `${JSON.stringify(message)}\n` }).catch(() => {});
  async function answer({ id, name, args = [] }: Message): Promise<void> {
    try {
      await send({
        id,
        value: await Reflect.apply(listener?.calls[name as keyof ClientCalls] ?? Object, undefined, args),
      });
    } catch (error) {
      await send({ id, error: String(error) });
    }
  }
  listener?.onStart(() => $.process.signal({ token, signal: 'SIGTERM' }));
  await send({ id: 0, name, args });

  const output = { stdout: '', stderr: '' };
  let result: Message | undefined;
  for (let piece = await $.process.read({ token }); 'text' in piece; piece = await $.process.read({ token })) {
    output[piece.stream] += piece.text;
    const lines = output.stdout.split('\n');
    output.stdout = lines.pop() ?? '';
    for (const message of lines.map((line): Message => JSON.parse(line))) {
      if (message.name) void answer(message);
      else {
        result = message;
        await $.process.end({ token });
      }
    }
  }
  if (!result || result.error)
    throw new Error(result?.error ?? (output.stderr.trim() || "strut's process ended early."));
  return result.value as ReturnType<Requests[Name]>;
}
