import { UNKNOWN } from '../../call.ts';
import * as does from '../behaviours.ts';
import { type Behaviour, type Language, library } from '../language.ts';
import { bracketedCalls, endedBlocks } from '../shapes.ts';
import { option, pathOf, textOf } from '../values.ts';

const hole = /#\{/y;
const FORMS = { w: 'words', W: 'words', r: 'pattern', x: 'command' } as const;

const writesFile: Behaviour = (args, reader) =>
  does.writes(textOf(option(args, 'mode')).includes('a') ? 'a' : 'w')(args, reader);

export const RUBY: Language = {
  lexicon: {
    comment: /#.*|(?<=^|\n)=begin[\s\S]*?(?:\n=end|$)/y,
    name: /[$@]{0,2}[\p{L}_][\p{L}\w]*(?:[?!](?!=))?|\$\S/uy,
    lines: 'braces',
    patterns: true,
    quotes: [
      [/'/y, () => ({ delimiter: "'", raw: true })],
      [/["`]/y, ([delimiter = '']) => ({ delimiter, hole, form: delimiter === '`' ? 'command' : undefined })],
      [
        /%([qQwWrx]?)([([{<|!/])/y,
        ([, kind = '', delimiter = '']) => ({ delimiter, form: FORMS[kind as 'w'], ...(kind !== 'q' && { hole }) }),
      ],
      [
        /<<[~-]?(["']?)([A-Z_]\w*)\1/y,
        ([, quote, delimiter = '']) => ({ delimiter, form: 'heredoc', ...(quote === "'" ? { raw: true } : { hole }) }),
      ],
    ],
  },
  shape: (tokens) => bracketedCalls(endedBlocks(tokens)),
  calls: library({
    'File.read File.binread File.readlines File.foreach IO.read IO.readlines <path>.read <path>.readlines': does.reads,
    'File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove <path>.delete <path>.unlink': does.removes,
    'FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir <path>.rmtree': does.removesTree,
    'open File.open File.new <path>.open': does.opens,
    'File.write File.binwrite IO.write IO.binwrite <path>.write': writesFile,
    '<file>.write <file>.print': does.writeTo,
    '<file>.puts': ([file = UNKNOWN, text = ''], reader) =>
      does.writeTo([file, textOf(text).replace(/\n?$/, '\n')], reader),
    'FileUtils.touch File.truncate': does.changes(0),
    'File.symlink FileUtils.ln_s FileUtils.ln_sf': does.changes(1),
    'File.rename <path>.rename': does.transfers('move'),
    'FileUtils.mv FileUtils.move': does.transfers('move', true),
    'FileUtils.cp FileUtils.copy FileUtils.cp_r FileUtils.copy_file': does.transfers('copy', true),
    'system exec spawn IO.popen Open3.capture2 Open3.capture2e Open3.capture3': does.runs,
    'Dir.chdir FileUtils.cd': does.changesFolder,
    'Dir.glob Dir.[]': does.globs,
    'Dir.children': does.listsFolder,
    'File.join': does.concatenatesPath,
    'File.expand_path': ([path = UNKNOWN, base = '.'], reader) =>
      does.absolute([base, does.withHome([path], reader) ?? UNKNOWN], reader),
    'File.dirname': does.dirname,
    'File.basename': does.basename,
    'Pathname Pathname.new <path>.join': (args) => pathOf(does.joined(args)),
    '<list>.each <list>.map <table>.each': does.iterates(),
    '<list>.select': does.iterates(true),
    '<string>.sub': does.replaces('replace'),
    '<string>.gsub': does.replaces('replaceAll'),
    '<string>.start_with?': does.startsWith,
    '<string>.end_with?': does.endsWith,
  }),
  properties: library({
    '<path>.read <path>.readlines': does.reads,
    '<path>.delete <path>.unlink': does.removes,
    '<path>.rmtree': does.removesTree,
    ARGV: does.argumentsAfter(0),
    ENV: does.environment,
    'Dir.pwd': does.workingFolder,
    'Dir.home': does.home,
    __FILE__: does.scriptFile,
    __dir__: does.scriptFolder,
  }),
};
