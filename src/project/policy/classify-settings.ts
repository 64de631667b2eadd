// The policy section `classify`: which paths switch a modifier on, and which layer a path is in.
import { type Schema, section, string, strings } from './schema-builders.ts';

const TRUST_WORDS = [
  'auth authn authz authenticate authentication authenticator authorize authorizer authorization authorisation',
  'oauth oauth2 oidc saml sso jwt login signin password passwords permission permissions rbac acl rls',
  'security csrf cors crypto cryptography cipher encrypt encryption decrypt',
  'tenant tenants tenancy multitenant multitenancy audit immutable immutability ledger',
].flatMap((line) => line.split(' '));

/** Globs for a word in a file's or folder's name. `auth` matches `auth-token`, `authToken` and `useAuth`, but not `author`. */
function globsForWords(words: string[]): string[] {
  const lower = words.join('|');
  const capital = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('|');
  return [`?(*[._-])@(${lower})?([._-]*)`, `?(*[._-])@(${lower})[A-Z]*`, `*@(${capital})?([A-Z._-]*)`].flatMap(
    (name) => [`**/${name}`, `**/${name}/**`],
  );
}

const DATABASE_SCHEMA_GLOBS = [
  '**/{migration,migrations,migrate,alembic}/**',
  '**/{schema,structure}.{sql,rb}',
  '**/*.prisma',
  '**/{db,database,drizzle,supabase}/**/{schema,schemas,policies}{.*,/**}',
];

const paths: Schema<Record<string, string[]>> = {
  description: 'For each modifier, such as `trust`, the globs that switch it on.',
  type: ['object', 'null'],
  propertyNames: string('A modifier is one word, other than `reasons`.', '^(?!reasons$)[A-Za-z][\\w-]*$'),
  additionalProperties: strings('Globs.'),
};

const DEFAULT_LAYERS = {
  database: ['**/*.{sql,prisma}', '**/{db,database,migration,migrations,alembic}/**'],
  ui: ['**/*.{tsx,jsx,vue,svelte,astro,html,erb,css,scss,less}', '**/{ui,frontend,components}/**'],
  server: ['**/{api,server,backend,routes,controllers,handlers}/**', '**/{server,*.server}.*'],
};
const layers: Schema<typeof DEFAULT_LAYERS> = section('Globs for each layer. A change to two or more is decomposed.', {
  database: strings('Tried first.'),
  ui: strings('Tried second.'),
  server: strings('Tried last.'),
});

export const CLASSIFY_SECTION = section(
  'How the pipeline classifies a change by its paths. Tests, docs and specs never count.',
  {
    paths: { ...paths, default: { trust: [...globsForWords(TRUST_WORDS), ...DATABASE_SCHEMA_GLOBS] } },
    layers: { ...layers, default: DEFAULT_LAYERS },
  },
);
