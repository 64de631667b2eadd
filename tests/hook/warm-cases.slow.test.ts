// A hook that starts from nothing gives each case the very reply that the resident gives.
import { expect } from 'vitest';
import { eachCase } from '../modules/each-case.ts';

eachCase(async (_, { warm, cold }) => expect(await cold()).toEqual(await warm()));
