// Tells by its name whether a variable holds a credential.
import { SECRET_NAME } from './context-rules.ts';

const CREDENTIAL_NAME = new RegExp(
  `(?:${SECRET_NAME}|(?:^|_)(?:pat|dsn|pw|jwt|apikey|webhook_url|connection_string)|[a-z\\d]_key|` +
    '(?:database|db|postgres(?:ql)?|mysql|mongo(?:db)?)_ur[il])(?:_(?:\\d+|v\\d|prod|production|staging|dev|test|live|b64|base64|value))?$',
  'i',
);
/** Switches, public keys, cursors, and keys of other kinds than credentials. */
const HARMLESS_NAME = new RegExp(
  '(?:^|_)(?:use|has|is|skip|enable|disable|require|allow|max|min|num|no|public|publishable|anon)_|' +
    '(?:page|next|continuation|csrf|xsrf|[be]os|pad|ask|first|second)_?(?:token|pass)$|application_credentials$|signingkey$|^(?:old)?pwd$|' +
    '(?:cache|sort|primary|foreign|partition|hash|range|object|s3|issue|project|ticket|space|idempotency|site|pub|ssh|gpg|' +
    'config|lock|routing|row|state|prefix|host|kms|locale)_key$',
  'i',
);

export const isCredentialName = (name: string): boolean =>
  CREDENTIAL_NAME.test(name.replace(/[-.]/g, '_')) && !HARMLESS_NAME.test(name.replace(/[-.]/g, '_'));
