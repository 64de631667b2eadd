import { UNKNOWN } from '../../program-call.ts';
import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as does from '../library-handlers.ts';
import { addCallParentheses, normalizeEndBlocks } from '../normalize-syntax.ts';
import { keywordArgument, pathValue, valueText } from '../values.ts';

const hole = /#\{/y;
const FORMS = { w: 'words', W: 'words', r: 'pattern', x: 'command' } as const;

const writesFile: LibraryHandler = (args, reader) =>
  does.writesContent(valueText(keywordArgument(args, 'mode')).includes('a') ? 'a' : 'w')(args, reader);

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
  normalizeSyntax: (tokens) => addCallParentheses(normalizeEndBlocks(tokens)),
  calls: defineLibrary({
    'File.read File.binread File.readlines File.foreach IO.read IO.readlines <path>.read <path>.readlines':
      does.readsFile,
    'File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove <path>.delete <path>.unlink':
      does.removesFiles,
    'FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir <path>.rmtree': does.removesTree,
    'open File.open File.new <path>.open': does.opensFile,
    'File.write File.binwrite IO.write IO.binwrite <path>.write': writesFile,
    '<file>.write <file>.print': does.writeToHandle,
    '<file>.puts': ([file = UNKNOWN, text = ''], reader) =>
      does.writeToHandle([file, valueText(text).replace(/\n?$/, '\n')], reader),
    'FileUtils.touch File.truncate': does.writesUnknownContent(0),
    'File.symlink FileUtils.ln_s FileUtils.ln_sf': does.writesUnknownContent(1),
    'File.rename <path>.rename': does.movesOrCopies('move'),
    'FileUtils.mv FileUtils.move': does.movesOrCopies('move', true),
    'FileUtils.cp FileUtils.copy FileUtils.cp_r FileUtils.copy_file': does.movesOrCopies('copy', true),
    'system exec spawn IO.popen Open3.capture2 Open3.capture2e Open3.capture3': does.runsProcess,
    'Dir.chdir FileUtils.cd': does.changesFolder,
    'Dir.glob Dir.[]': does.globs,
    'Dir.children': does.listsFolder,
    'File.join': does.concatenatesPath,
    'File.expand_path': ([path = UNKNOWN, base = '.'], reader) =>
      does.resolvesPath([base, does.expandsTilde([path], reader) ?? UNKNOWN], reader),
    'File.dirname': does.dirname,
    'File.basename': does.basename,
    'Pathname Pathname.new <path>.join': (args) => pathValue(does.joinPathParts(args)),
    '<list>.each <list>.map <table>.each': does.iterates(),
    '<list>.select': does.iterates(true),
    '<string>.sub': does.replaces('replace'),
    '<string>.gsub': does.replaces('replaceAll'),
    '<string>.start_with?': does.stringStartsWith,
    '<string>.end_with?': does.stringEndsWith,
  }),
  properties: defineLibrary({
    '<path>.read <path>.readlines': does.readsFile,
    '<path>.delete <path>.unlink': does.removesFiles,
    '<path>.rmtree': does.removesTree,
    ARGV: does.scriptArguments(0),
    ENV: does.environmentTable,
    'Dir.pwd': does.workingFolder,
    'Dir.home': does.homeFolder,
    __FILE__: does.scriptFile,
    __dir__: does.scriptFolder,
  }),
};
