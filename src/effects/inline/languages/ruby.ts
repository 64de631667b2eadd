import { UNKNOWN } from '../../program-call.ts';
import { defineLibrary, type Language } from '../language.ts';
import * as lib from '../library-handlers.ts';
import { addCallParentheses, normalizeEndBlocks } from '../normalize-syntax.ts';
import { shellStyleQuotes } from '../tokenize.ts';
import { keywordArgument, pathValue, valueText } from '../values.ts';

const interpolation = /#\{/y;
const FORMS = { w: 'words', W: 'words', r: 'pattern', x: 'command' } as const;

const writesFile = lib.writesOrAppends((args) => valueText(keywordArgument(args, 'mode')).includes('a'));

export const RUBY: Language = {
  lexer: {
    comment: /#.*|(?<=^|\n)=begin[\s\S]*?(?:\n=end|$)/y,
    name: /[$@]{0,2}[\p{L}_][\p{L}\w]*(?:[?!](?!=))?|\$\S/uy,
    lines: 'braces',
    patterns: true,
    quotes: [
      ...shellStyleQuotes(/<<[~-]?(["']?)([A-Z_]\w*)\1/y, { interpolation }),
      [
        /%([qQwWrx]?)([([{<|!/])/y,
        ([, kind = '', delimiter = '']) => ({
          delimiter,
          form: FORMS[kind as 'w'],
          ...(kind !== 'q' && { interpolation }),
        }),
      ],
    ],
  },
  normalizeSyntax: (tokens) => addCallParentheses(normalizeEndBlocks(tokens)),
  calls: defineLibrary({
    'File.read File.binread File.readlines File.foreach IO.read IO.readlines <path>.read <path>.readlines':
      lib.readsFile,
    'File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove <path>.delete <path>.unlink':
      lib.removesFiles,
    'FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir <path>.rmtree': lib.removesTree,
    'open File.open File.new <path>.open': lib.opensFile,
    'File.write File.binwrite IO.write IO.binwrite <path>.write': writesFile,
    '<file>.write <file>.print': lib.writeToHandle,
    '<file>.puts': ([file = UNKNOWN, text = ''], evaluator) =>
      lib.writeToHandle([file, valueText(text).replace(/\n?$/, '\n')], evaluator),
    'FileUtils.touch File.truncate': lib.writesUnknownContent(0),
    'File.symlink FileUtils.ln_s FileUtils.ln_sf': lib.writesUnknownContent(1),
    'File.rename <path>.rename': lib.movesOrCopies('move'),
    'FileUtils.mv FileUtils.move': lib.movesOrCopies('move', true),
    'FileUtils.cp FileUtils.copy FileUtils.cp_r FileUtils.copy_file': lib.movesOrCopies('copy', true),
    'system exec spawn IO.popen Open3.capture2 Open3.capture2e Open3.capture3': lib.runsProcess,
    'Dir.chdir FileUtils.cd': lib.changesFolder,
    'Dir.glob Dir.[]': lib.globs,
    'Dir.children': lib.listsFolder,
    'File.join': lib.concatenatesPath,
    'File.expand_path': ([path = UNKNOWN, base = '.'], evaluator) =>
      lib.resolvesPath([base, lib.expandsTilde([path], evaluator) ?? UNKNOWN], evaluator),
    'File.dirname': lib.dirname,
    'File.basename': lib.basename,
    'Pathname Pathname.new <path>.join': (args) => pathValue(lib.joinPathParts(args)),
    '<list>.each <list>.map <table>.each': lib.iterates(),
    '<list>.select': lib.iterates(true),
    '<string>.sub': lib.replaces('replace'),
    '<string>.gsub': lib.replaces('replaceAll'),
    '<string>.start_with?': lib.stringStartsWith,
    '<string>.end_with?': lib.stringEndsWith,
  }),
  properties: defineLibrary({
    '<path>.read <path>.readlines': lib.readsFile,
    '<path>.delete <path>.unlink': lib.removesFiles,
    '<path>.rmtree': lib.removesTree,
    ARGV: lib.scriptArguments(0),
    ENV: lib.environmentTable,
    'Dir.pwd': lib.workingFolder,
    'Dir.home': lib.homeFolder,
    __FILE__: lib.scriptFile,
    __dir__: lib.scriptFolder,
  }),
};
