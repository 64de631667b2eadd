// Keys that are meant to ship in a web page or an app, and that only their surroundings tell from secret ones.
import { ASSIGNED_SECRET } from './context-rules.ts';
import type { SecretSpan } from './span.ts';
import { jwtClaims } from './token-formats.ts';
import { findTokens } from './tokens.ts';

/** How far from a key the other fields of its configuration may be. */
const NEARBY = 600;

/** The name that the value is given to, at the end of the text before it. */
const NAME =
  /([\w.-]+)\\?["'\]]*(?:<\/key>\s*<string>|\s+value:|\s*[:=,]+|(?: translatable="false")?>|\)? (?:\|\||\?\?))\s*\\?["'`]?$/;

/** Bundlers put a variable with one of these prefixes into the page. */
const PUBLIC_NAME = /(?:^|\.)(?:(?:NEXT_|NUXT_|EXPO_)?PUBLIC|VITE|REACT_APP|VUE_APP|GATSBY)_|PUBLISHABLE|(?:^|_)ANON_/;
/** A public prefix on such a name is a mistake, and the worst place for the secret. */
const PRIVATE_NAME =
  /secret|private|service|admin|master|pass|signing|encryption|write|gemini|genai|generative|openai|_ai_/i;

const PLAIN_KEY_NAME = /^(?:api_?key|current_key|google_(?:crash_reporting_)?api_key)$/i;
const FIREBASE_CONFIG =
  /auth_?domain|\.firebaseapp\.com|messaging_?sender_?id|mobilesdk_app_id|GCM_SENDER_ID|google_app_id/i;
const MAPS_SCRIPT =
  /(?:maps\.googleapis\.com\/maps\/api\/js|google\.com\/maps\/embed\/v1\/\w+)\?(?:\S*&(?:amp;)?)?key=$/;
/** Firebase Storage's link for sharing one file. */
const DOWNLOAD_LINK = /\?alt=media&(?:amp;)?token=$/;
/** Algolia's DocSearch, whose key can only search. */
const SEARCH_CONFIG = /\bindexName["']?\s*[:=]/;

export function isPublicKey(text: string, { kind, start, end }: SecretSpan): boolean {
  if (kind === 'JSON Web Token') return /"role":\s*"anon"/.test(jwtClaims(text.slice(start, end)));
  if (kind !== 'Google API key' && kind !== ASSIGNED_SECRET) return false;
  const before = text.slice(Math.max(0, start - 120), start);
  const name = NAME.exec(before)?.[1] ?? '';
  if (DOWNLOAD_LINK.test(before)) return true;
  if (PRIVATE_NAME.test(name)) return false;
  // An assigned value can have an issuer's token inside it.
  if (PUBLIC_NAME.test(name)) return kind !== ASSIGNED_SECRET || !findTokens(text.slice(start, end)).length;
  const around = text.slice(Math.max(0, start - NEARBY), end + NEARBY);
  if (kind === ASSIGNED_SECRET) return name === 'apiKey' && end - start === 32 && SEARCH_CONFIG.test(around);
  return (
    /firebase/i.test(name) || MAPS_SCRIPT.test(before) || (PLAIN_KEY_NAME.test(name) && FIREBASE_CONFIG.test(around))
  );
}
