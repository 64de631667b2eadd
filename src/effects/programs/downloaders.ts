import { posix } from 'node:path';
import type { Program } from '../call.ts';
import { readOptions } from '../options.ts';
import { inFolder, readFile, writeFile } from './files.ts';

const CURL_SENDS = '-d --data --data-binary --data-urlencode --json -F --form';
const CURL_RECORDS = '-D --dump-header -c --cookie-jar --trace --stderr';
const CURL_VALUED = `${CURL_SENDS} ${CURL_RECORDS} -o --output --output-dir --url -T --upload-file --data-raw -H --header
  -X --request -u --user -A --user-agent -e --referer -b --cookie -m --max-time --connect-timeout --retry --retry-delay
  -w --write-out -x --proxy -K --config -C -r --range -E --cert --key --cacert --proto --resolve`;
const WGET_VALUED = `-O --output-document -o --output-file -a -P --directory-prefix -i --input-file -t --tries
  -T --timeout -U --user-agent --header --user --password --post-data --post-file -e`;

const nameIn = (url: string) => posix.basename(url.replace(/[?#].*/s, '').replace(/^(\w+:\/\/)?[^/]*/, ''));

const curl: Program = (call) => {
  const options = readOptions(call.args, { valued: CURL_VALUED });
  const sent = options.values(CURL_SENDS).flatMap((data) => /^(?:\w+=)?@([^;]+)/.exec(data)?.[1] ?? []);
  for (const word of [...sent, ...options.values('-T --upload-file')]) readFile(call, word);
  const urls = [...options.operands, ...options.values('--url')];
  const named = options.has('-O --remote-name --remote-name-all') ? urls.map(nameIn) : [];
  const saved = [...options.values('-o --output'), ...named].filter((word) => word && word !== '-');
  for (const word of saved) writeFile(call, inFolder(options.value('--output-dir'), word));
  for (const word of options.values(CURL_RECORDS)) if (word !== '-') writeFile(call, word);
  if (options.has('-J --remote-header-name -K --config')) call.markOpaque();
};

const wget: Program = (call) => {
  const options = readOptions(call.args, { valued: WGET_VALUED });
  const output = options.value('-O --output-document');
  for (const word of options.values('--post-file')) readFile(call, word);
  if (options.has('--spider') || output === '-') return;
  if (output) return writeFile(call, output);
  if (options.has('-r --recursive -m --mirror -i --input-file')) return call.markOpaque();
  const folder = options.value('-P --directory-prefix');
  for (const url of options.operands) writeFile(call, inFolder(folder, nameIn(url) || 'index.html'));
};

export const DOWNLOADERS: Record<string, Program> = { curl, wget };
