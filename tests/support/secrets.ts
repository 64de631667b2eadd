import { createHash, generateKeyPairSync } from 'node:crypto';

export const noise = (
  seed: string,
  length: number,
  alphabet = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789',
) =>
  [...createHash('shake256', { outputLength: length }).update(seed).digest()]
    .map((b) => alphabet[b % alphabet.length])
    .join('');

/** Made-up credentials in real formats, built at run time so that no file holds one. */
export const secrets = {
  github_token: `ghp_${noise('gh', 36)}`,
  gitlab_token: `glpat-${noise('gl', 20)}`,
  aws_key_id: `AKIA${noise('id', 16, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567')}`,
  aws_secret: noise('aws', 40),
  stripe_key: `sk_live_${noise('stripe', 24)}`,
  google_key: `AIza${noise('google', 35)}`,
  anthropic_key: `sk-ant-api03-${noise('ant', 93)}AA`,
  slack_token: `xoxb-${noise('s1', 12, '0123456789')}-${noise('s2', 13, '0123456789')}-${noise('s3', 24)}`,
  npm_token: `npm_${noise('npm', 36)}`,
  password: noise('password', 20),
  private_key: generateKeyPairSync('rsa', { modulusLength: 2048 })
    .privateKey.export({ type: 'pkcs1', format: 'pem' })
    .toString(),
};
