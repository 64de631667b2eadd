import { beforeEach, expect, test } from 'vitest';
import { needs } from '../toolchain.ts';
import { messageOf, project, rows, runTests } from './running-tests.ts';

beforeEach(async (context) => {
  await needs(context, 'rspec', 'rspec --version');
});

test('RSpec gives each example, beside its own formatter', async () => {
  const s = project({
    '.rspec': '--format documentation',
    'inner/inner_spec.rb': "RSpec.describe('inner') { it('fails') { raise } }",
    'spec/cart_spec.rb': `RSpec.configure { |config| config.after(:suite) { raise 'no cleanup' } }
      RSpec.describe 'cart' do
        context('when "full"') { it('adds') { expect(1).to eq 2 } }
        it { expect(system('rspec inner')).to be false }
        xit('later') {}
        it('is known') { pending; raise }
      end`,
  });
  const run = await runTests(s, 'rspec');
  expect(rows(run)).toEqual([
    '- | outside any test | failed',
    'spec/cart_spec.rb | cart > example 2 | passed',
    'spec/cart_spec.rb | cart > is known | skipped',
    'spec/cart_spec.rb | cart > later | skipped',
    'spec/cart_spec.rb | cart > when "full" > adds | failed',
  ]);
  expect(messageOf(run, 'cart > when "full" > adds')).toContain('expected: 2 got: 1');
  expect(run.tail).toContain('adds (FAILED - 1)');
  expect((await runTests(s, 'SPEC_OPTS=--fail-fast rspec')).stoppedEarly).toBe(true);
});

test('RSpec tells missing code from a broken spec', async () => {
  const s = project({
    Gemfile: "gem 'left-pad'",
    'spec/constant_spec.rb': 'RSpec.describe(Tax) {}',
    'spec/file_spec.rb': "require_relative '../lib/tax'",
    'spec/gem_spec.rb': "require 'left_pad'",
    'spec/syntax_spec.rb': 'def (',
  });
  expect((await runTests(s, 'rspec')).tests?.map(({ file, loadError }) => `${file} ${loadError}`)).toEqual([
    'spec/constant_spec.rb missing-code',
    'spec/file_spec.rb missing-code',
    'spec/gem_spec.rb other',
    'spec/syntax_spec.rb other',
  ]);
  expect((await runTests(project({}), 'rspec')).tests).toEqual([]);
});
