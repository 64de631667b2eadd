// The policy section `classify`: which paths switch a modifier on, and which layer a path is in.

export type ClassifySettings = {
  paths: Record<string, string[]>;
  /** In the order that they are tried. */
  layers: Record<'database' | 'ui' | 'server', string[]>;
};

const TRUST_WORDS = [
  'auth authn authz authenticate authentication authenticator authorize authorizer authorization authorisation',
  'oauth oauth2 oidc saml sso jwt login signin password passwords permission permissions rbac acl rls',
  'security csrf cors crypto cryptography cipher encrypt encryption decrypt',
  'tenant tenants tenancy multitenant multitenancy audit immutable immutability ledger',
].flatMap((line) => line.split(' '));

/** A word in the name of a file or folder, be it `auth-token`, `authToken` or `useAuth`, and never `author`. */
function naming(words: string[]): string[] {
  const lower = words.join('|');
  const capital = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('|');
  return [`?(*[._-])@(${lower})?([._-]*)`, `?(*[._-])@(${lower})[A-Z]*`, `*@(${capital})?([A-Z._-]*)`].flatMap(
    (name) => [`**/${name}`, `**/${name}/**`],
  );
}

const SCHEMA = [
  '**/{migration,migrations,migrate,alembic}/**',
  '**/{schema,structure}.{sql,rb}',
  '**/*.prisma',
  '**/{db,database,drizzle,supabase}/**/{schema,schemas,policies}{.*,/**}',
];

export const DEFAULT_CLASSIFY: ClassifySettings = {
  paths: { trust: [...naming(TRUST_WORDS), ...SCHEMA] },
  layers: {
    database: ['**/*.{sql,prisma}', '**/{db,database,migration,migrations,alembic}/**'],
    ui: ['**/*.{tsx,jsx,vue,svelte,astro,html,erb,css,scss,less}', '**/{ui,frontend,components}/**'],
    server: ['**/{api,server,backend,routes,controllers,handlers}/**', '**/{server,*.server}.*'],
  },
};

/** Key by key, so that adding a modifier keeps the patterns of `trust`. */
export const mergeClassifySettings = (
  base: ClassifySettings,
  own?: Partial<ClassifySettings> | null,
): ClassifySettings => ({
  paths: { ...base.paths, ...own?.paths },
  layers: { ...base.layers, ...own?.layers },
});
