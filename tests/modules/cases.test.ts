import { expect } from 'vitest';
import { eachCase } from './each-case.ts';

eachCase(async ({ deny, ask }, { warm }) => {
  const { decision, gates, text } = await warm();
  expect(decision, text).toBe(deny ? 'deny' : ask ? 'ask' : 'pass');
  if (deny ?? ask) expect(gates, text).toContain(deny ?? ask);
});
