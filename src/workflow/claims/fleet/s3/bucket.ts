// The only file that uses the AWS SDK. It runs in a child process that has the caller's environment.
import { setTimeout as sleep } from 'node:timers/promises';
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { Refused } from '../../../../shared/errors.ts';
import { lazy } from '../../../../shared/lazy.ts';
import type { FleetSettings } from '../settings.ts';
import { explainS3Error, httpStatusOf, maxAttemptsFor } from './s3-errors.ts';

const ATTEMPT_MS = 4000;
const REQUEST_MS = 8000;
/** A conditional write did not apply: the condition was false, another write was in flight, or the object is gone. */
const CONDITION_FAILED = [412, 409, 404];

export interface StoredObject {
  text: string;
  etag: string;
  /** By the server's clock, rounded down to a second. */
  modified: number;
}

type Condition = { IfNoneMatch: '*' } | { IfMatch: string };

/** One project's folder in the bucket. */
export class Bucket {
  /** The server's clock at its latest reply, rounded down to a second. */
  serverTime = Number.NaN;

  constructor(
    private readonly settings: FleetSettings,
    private readonly folder: string,
  ) {}

  readonly #client = lazy(async () => {
    const { endpoint, region } = this.settings;
    const defaults = new S3Client().config;
    const client = new S3Client({
      endpoint,
      forcePathStyle: Boolean(endpoint ?? (await defaults.serviceConfiguredEndpoint?.())),
      // Other servers ignore the region, and Amazon redirects to the right one.
      region: region ?? (await defaults.region().catch(() => 'us-east-1')),
      followRegionRedirects: true,
      // The SDK would not retry a body that is cut short, so all retries are made here.
      maxAttempts: 1,
      // Many S3 look-alikes reject the checksums that the SDK adds by default.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    });
    client.middlewareStack.add(
      (next) => async (request) => {
        const reply = await next(request);
        const date = Date.parse((reply.response as { headers: Record<string, string> }).headers.date ?? '');
        if (date) this.serverTime = date;
        return reply;
      },
      { step: 'deserialize', priority: 'low' },
    );
    return client;
  });

  get(key: string): Promise<StoredObject | undefined> {
    return this.#withRetries(async (client, abortSignal) => {
      try {
        const { Body, ETag, LastModified } = await client.send(new GetObjectCommand(this.#at(key)), { abortSignal });
        if (!Body || !ETag || !LastModified || !this.serverTime) throw this.#unsupported('sends no ETag or no dates');
        return { text: await Body.transformToString(), etag: ETag, modified: LastModified.getTime() };
      } catch (error) {
        if ((error as Error).name === 'NoSuchKey') return undefined;
        throw error;
      }
    });
  }

  /** False if the condition failed. A retry can fail on its own first attempt's write, so read back to be sure. */
  put(key: string, body: object, condition?: Condition): Promise<boolean> {
    const input = { ...this.#at(key), Body: JSON.stringify(body), ContentType: 'application/json', ...condition };
    return this.#withRetries(async (client, abortSignal) => {
      try {
        await client.send(new PutObjectCommand(input), { abortSignal });
        return true;
      } catch (error) {
        if (condition && CONDITION_FAILED.includes(httpStatusOf(error)) && (error as Error).name !== 'NoSuchBucket')
          return false;
        throw error;
      }
    });
  }

  async list(prefix: string): Promise<string[]> {
    const { Bucket, Key: Prefix } = this.#at(prefix);
    const keys: string[] = [];
    let ContinuationToken: string | undefined;
    do {
      const command = () => new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken });
      const page = await this.#withRetries((client, abortSignal) => client.send(command(), { abortSignal }));
      keys.push(...(page.Contents ?? []).map(({ Key = '' }) => Key.slice(this.folder.length)));
      ContinuationToken = page.NextContinuationToken;
    } while (ContinuationToken);
    return keys;
  }

  /** Tries two conditional writes that must fail. A server that accepts one could grant a task to several machines. */
  readonly assertConditionalWrites = lazy(async (): Promise<void> => {
    const write = (condition: Condition) => this.put('probe.json', { v: 1 }, condition);
    const overwrites = (await write({ IfNoneMatch: '*' })) && (await write({ IfNoneMatch: '*' }));
    if (overwrites) throw this.#unsupported('ignores the condition If-None-Match');
    if (await write({ IfMatch: `"${'0'.repeat(32)}"` })) throw this.#unsupported('ignores the condition If-Match');
  });

  #at(key: string) {
    return { Bucket: this.settings.bucket, Key: this.folder + key };
  }

  #unsupported(reason: string): Refused {
    return new Refused(
      `The server of bucket ${this.settings.bucket} ${reason}, so it could grant a task twice. Next: use a server with conditional writes, such as Amazon S3 or MinIO`,
    );
  }

  async #withRetries<T>(attempt: (client: S3Client, signal: AbortSignal) => Promise<T>): Promise<T> {
    const deadline = performance.now() + REQUEST_MS;
    for (let tries = 1; ; tries++) {
      try {
        return await attempt(await this.#client(), AbortSignal.timeout(ATTEMPT_MS));
      } catch (error) {
        if (error instanceof Refused) throw error;
        if (tries >= maxAttemptsFor(error) || performance.now() > deadline)
          throw explainS3Error(error, this.settings.bucket);
        await sleep(Math.random() * 30 * tries);
      }
    }
  }
}
