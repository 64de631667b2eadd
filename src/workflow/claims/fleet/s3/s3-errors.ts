import { errorCode, errorMessage, Refused } from '../../../../shared/errors.ts';

interface SdkError extends Error {
  $metadata?: { httpStatusCode?: number; clockSkewCorrected?: boolean };
}

const MAX_ATTEMPTS = 15;
const UNREACHABLE = ['ECONNREFUSED', 'ENOTFOUND', 'EHOSTUNREACH', 'ENETUNREACH'];
const INTERRUPTED = ['ECONNRESET', 'EPIPE', 'ETIMEDOUT', 'EAI_AGAIN'];

const CHECK_KEYS = 'check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE';
const FIXES: Record<string, string> = {
  CredentialsProviderError: CHECK_KEYS,
  InvalidAccessKeyId: CHECK_KEYS,
  SignatureDoesNotMatch: CHECK_KEYS,
  ExpiredToken: 'sign in to AWS again',
  AccessDenied: 'allow these credentials s3:GetObject, s3:PutObject and s3:ListBucket on it',
  NoSuchBucket: 'create the bucket, or fix its name',
  InvalidBucketName: 'fix its name',
  NotImplemented: 'use a server with conditional writes, such as Amazon S3 or MinIO',
};
const DEFAULT_FIX = 'check the network and the endpoint (AWS_ENDPOINT_URL), then try again';

export const httpStatusOf = (error: unknown): number => (error as SdkError).$metadata?.httpStatusCode ?? 0;

export function maxAttemptsFor(error: unknown): number {
  const { name, $metadata } = error as SdkError;
  const [status, code = ''] = [httpStatusOf(error), errorCode(error)];
  if (name === 'AbortError' || UNREACHABLE.includes(code)) return 2;
  const isTransient = INTERRUPTED.includes(code) || status === 429 || (status >= 500 && status !== 501);
  return isTransient || $metadata?.clockSkewCorrected ? MAX_ATTEMPTS : 1;
}

export function explainS3Error(error: unknown, bucket: string): Refused {
  const { name } = error as SdkError;
  const status = httpStatusOf(error);
  const message = errorMessage(error).split('\n')[0]?.replace(/\.$/, '') || errorCode(error);
  const cause = name === 'AbortError' ? 'no answer in time' : `${message}${status ? ` (HTTP ${status})` : ''}`;
  return new Refused(`The fleet's S3 bucket ${bucket} cannot be used: ${cause}. Next: ${FIXES[name] ?? DEFAULT_FIX}`);
}
