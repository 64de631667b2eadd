import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type IncomingMessage, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, onTestFinished, vi } from 'vitest';
import { bareEnv } from './environment.ts';
import { scratchDir } from './scratch.ts';

const MINIO = (process.env.PATH ?? '')
  .split(delimiter)
  .map((dir) => join(dir, 'minio'))
  .find((path) => existsSync(path));

const credentials = { accessKeyId: 'strut-test', secretAccessKey: randomUUID() };

/** Made-up keys and a loopback endpoint, so that nothing can reach AWS or a metadata address. */
export const s3Env = (endpoint: string): Record<string, string> => ({
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: credentials.accessKeyId,
  AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  AWS_ENDPOINT_URL: endpoint,
  STRUT_S3_BUCKET: 'fleet',
});

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A loopback URL where nothing listens. */
export async function unusedEndpoint(): Promise<string> {
  const server = createServer();
  const endpoint = await listen(server);
  await once(server.close(), 'close');
  return endpoint;
}

export interface Minio {
  endpoint: string;
  client: S3Client;
}

/** Tests that share a real MinIO with the bucket `fleet`. Without the program they are skipped, unless it is required. */
export function describeOnMinio(name: string, tests: (minio: Minio) => void): void {
  if (!MINIO && process.env.REQUIRE_MINIO) throw new Error('minio is not on PATH');
  if (!MINIO) process.stderr.write(`Skipped, because minio is not on PATH: ${name}\n`);
  describe.skipIf(!MINIO)(name, () => {
    const minio = {} as Minio;
    let stop: (() => Promise<unknown>) | undefined;
    beforeAll(async () => {
      const [home, endpoint] = [scratchDir(), await unusedEndpoint()];
      const env = {
        ...bareEnv(home),
        MINIO_ROOT_USER: credentials.accessKeyId,
        MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
        MINIO_UPDATE: 'off',
        MINIO_CALLHOME_ENABLE: 'off',
        MINIO_BROWSER: 'off',
      };
      const args = ['server', '--quiet', '--address', new URL(endpoint).host, join(home, 'data')];
      const server = spawn(MINIO as string, args, { env, stdio: 'ignore' });
      const exited = once(server, 'exit');
      stop = () => (server.kill('SIGKILL') ? exited : Promise.resolve());
      const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true });
      await vi.waitFor(() => client.send(new CreateBucketCommand({ Bucket: 'fleet' })), { timeout: 60_000 });
      Object.assign(minio, { endpoint, client });
    });
    afterAll(() => stop?.());
    tests(minio);
  });
}

/** A server on loopback that lasts for this test. */
export function serve(handler: Parameters<typeof createServer>[1]): Promise<string> {
  const server = createServer(handler);
  onTestFinished(() => void server.close().closeAllConnections());
  return listen(server);
}

/** What a proxy drops. With `request`, the server sees nothing; with `reply`, it acts but its answer is lost. */
export type Loss = 'request' | 'reply' | undefined;

export function lossyProxy(target: string, lose: (asked: IncomingMessage) => Loss): Promise<string> {
  return serve((asked, answer) => {
    const loss = lose(asked);
    if (loss === 'request') return void answer.destroy();
    const onward = request(target + asked.url, { method: asked.method, headers: asked.headers, agent: false });
    onward.on('error', () => answer.destroy());
    onward.on('response', (reply) => {
      if (loss) return void reply.resume().on('end', () => answer.destroy());
      reply.pipe(answer.writeHead(reply.statusCode ?? 502, reply.headers));
    });
    asked.pipe(onward);
  });
}
