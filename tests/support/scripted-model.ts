// A stand-in for the model's API on loopback, which says what a script tells it to.
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readBody } from 'node:stream/consumers';

export type Step = { tool: string; input: object } | { text: string };

/** As a step, this leaves the request unanswered, like a model that is still thinking. */
export const THINKING: Step = { text: '' };

export interface ToolResult {
  text: string;
  isError: boolean;
  /** From the model's reply to the client's next request, so the tool and every hook around it. */
  ms: number;
}

interface Block {
  text?: string;
  tool_use_id?: string;
  is_error?: boolean;
  content?: string | Block[];
}

export interface ModelRequest {
  model: string;
  stream?: boolean;
  tools?: { name: string }[];
  system?: unknown;
  messages: { role: string; content: string | Block[] }[];
}

/** What the model says, in order. A function picks each step from what has happened so far, and ends with undefined. */
export type Script = Step[] | ((results: ToolResult[], request: ModelRequest) => Step | undefined);

export interface ScriptedModel {
  /** All that a client needs in order to reach the script and nothing else. */
  env: Record<string, string>;
  results: ToolResult[];
  requests: ModelRequest[];
  close(): void;
}

export async function startModel(script: Script): Promise<ScriptedModel> {
  const results: ToolResult[] = [];
  const requests: ModelRequest[] = [];
  const sentAt = new Map<string, number>();

  const server = createServer(async (incoming, response) => {
    const arrived = performance.now();
    const body = await readBody(incoming);
    if (!/^\/v1\/messages(\?|$)/.test(incoming.url ?? '')) return response.writeHead(404).end('{}');
    const request: ModelRequest = JSON.parse(body);
    if (!request.tools?.length) return reply(response, request, { text: 'ok' }, 'side'); // such as a title

    for (const block of request.messages.flatMap(({ content }) => (Array.isArray(content) ? content : []))) {
      const sent = sentAt.get(block.tool_use_id ?? '');
      if (sent === undefined) continue;
      sentAt.delete(block.tool_use_id ?? '');
      results.push({ text: textOf(block.content), isError: block.is_error === true, ms: arrived - sent });
    }
    const turn = requests.push(request) - 1;
    const step = (Array.isArray(script) ? script[turn] : script(results, request)) ?? { text: 'done' };
    if (step === THINKING) return;
    const id = `toolu_${turn}_${Date.now()}`;
    reply(response, request, step, id);
    if ('tool' in step) sentAt.set(id, performance.now());
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));

  return {
    env: {
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      ANTHROPIC_API_KEY: 'scripted-model',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    results,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

const textOf = (content: Block['content'] = []): string =>
  typeof content === 'string' ? content : content.map((block) => block.text ?? '').join('\n');

function reply(response: ServerResponse, request: ModelRequest, step: Step, id: string): void {
  const usage = { input_tokens: 100, output_tokens: 10 };
  const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, usage };
  const { stop_reason, block, empty, delta } =
    'tool' in step
      ? {
          stop_reason: 'tool_use',
          block: { type: 'tool_use', id, name: step.tool, input: step.input },
          empty: { input: {} },
          delta: { type: 'input_json_delta', partial_json: JSON.stringify(step.input) },
        }
      : {
          stop_reason: 'end_turn',
          block: { type: 'text', text: step.text },
          empty: { text: '' },
          delta: { type: 'text_delta', text: step.text },
        };
  if (!request.stream) {
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ ...message, content: [block], stop_reason }));
    return;
  }
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
