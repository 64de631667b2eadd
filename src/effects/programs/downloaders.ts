import { posix } from 'node:path';
import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramHandler } from '../program-call.ts';
import { emitRead, emitWrite, joinUnlessAbsolute } from './file-effects.ts';

const CURL_SENDS = '-d --data --data-binary --data-urlencode --json -F --form';
const CURL_RECORDS = '-D --dump-header -c --cookie-jar --trace --stderr';
const CURL_VALUED = `${CURL_SENDS} ${CURL_RECORDS} -o --output --output-dir --url -T --upload-file --data-raw -H --header
  -X --request -u --user -A --user-agent -e --referer -b --cookie -m --max-time --connect-timeout --retry --retry-delay
  -w --write-out -x --proxy -K --config -C -r --range -E --cert --key --cacert --proto --resolve`;
const WGET_VALUED = `-O --output-document -o --output-file -a -P --directory-prefix -i --input-file -t --tries
  -T --timeout -U --user-agent --header --user --password --post-data --post-file -e`;

const nameIn = (url: string) => posix.basename(url.replace(/[?#].*/s, '').replace(/^(\w+:\/\/)?[^/]*/, ''));

const curl: ProgramHandler = (call) => {
  const options = parseProgramArgs(call.args, { valued: CURL_VALUED });
  const sent = options.values(CURL_SENDS).flatMap((data) => /^(?:\w+=)?@([^;]+)/.exec(data)?.[1] ?? []);
  for (const word of [...sent, ...options.values('-T --upload-file')]) emitRead(call, word);
  const urls = [...options.operands, ...options.values('--url')];
  const named = options.has('-O --remote-name --remote-name-all') ? urls.map(nameIn) : [];
  const saved = [...options.values('-o --output'), ...named].filter((word) => word && word !== '-');
  for (const word of saved) emitWrite(call, joinUnlessAbsolute(options.value('--output-dir'), word));
  for (const word of options.values(CURL_RECORDS)) if (word !== '-') emitWrite(call, word);
  if (options.has('-J --remote-header-name -K --config')) call.markOpaque();
};

const wget: ProgramHandler = (call) => {
  const options = parseProgramArgs(call.args, { valued: WGET_VALUED });
  const output = options.value('-O --output-document');
  for (const word of options.values('--post-file')) emitRead(call, word);
  if (options.has('--spider') || output === '-') return;
  if (output) return emitWrite(call, output);
  if (options.has('-r --recursive -m --mirror -i --input-file')) return call.markOpaque();
  const folder = options.value('-P --directory-prefix');
  for (const url of options.operands) emitWrite(call, joinUnlessAbsolute(folder, nameIn(url) || 'index.html'));
};

export const DOWNLOADERS: Record<string, ProgramHandler> = { curl, wget };
