import { posix } from 'node:path';
import { emitRead, emitWrite, joinUnlessAbsolute } from '../file-effects.ts';
import type { ProgramHandler } from '../program-call.ts';

const CURL_DATA = '-d --data --data-binary --data-urlencode --json -F --form';
const CURL_LOGS = '-D --dump-header -c --cookie-jar --trace --stderr';
const CURL_WITH_VALUE = `${CURL_DATA} ${CURL_LOGS} -o --output --output-dir --url -T --upload-file --data-raw -H --header
  -X --request -u --user -A --user-agent -e --referer -b --cookie -m --max-time --connect-timeout --retry --retry-delay
  -w --write-out -x --proxy -K --config -C -r --range -E --cert --key --cacert --proto --resolve`;
const WGET_WITH_VALUE = `-O --output-document -o --output-file -a -P --directory-prefix -i --input-file -t --tries
  -T --timeout -U --user-agent --header --user --password --post-data --post-file -e`;

const fileNameOf = (url: string) => posix.basename(url.replace(/[?#].*/s, '').replace(/^(\w+:\/\/)?[^/]*/, ''));

const curl: ProgramHandler = (call) => {
  const options = call.options({ withValue: CURL_WITH_VALUE });
  const sent = options.values(CURL_DATA).flatMap((data) => /^(?:\w+=)?@([^;]+)/.exec(data)?.[1] ?? []);
  for (const word of [...sent, ...options.values('-T --upload-file')]) emitRead(call, word);
  const urls = [...options.operands, ...options.values('--url')];
  const named = options.has('-O --remote-name --remote-name-all') ? urls.map(fileNameOf) : [];
  const saved = [...options.values('-o --output'), ...named].filter((word) => word && word !== '-');
  for (const word of saved) emitWrite(call, joinUnlessAbsolute(options.value('--output-dir'), word));
  for (const word of options.values(CURL_LOGS)) if (word !== '-') emitWrite(call, word);
  if (options.has('-J --remote-header-name -K --config')) call.markOpaque();
};

const wget: ProgramHandler = (call) => {
  const options = call.options({ withValue: WGET_WITH_VALUE });
  const output = options.value('-O --output-document');
  for (const word of options.values('--post-file')) emitRead(call, word);
  if (options.has('--spider') || output === '-') return;
  if (output) return emitWrite(call, output);
  if (options.has('-r --recursive -m --mirror -i --input-file')) return call.markOpaque();
  const folder = options.value('-P --directory-prefix');
  for (const url of options.operands) emitWrite(call, joinUnlessAbsolute(folder, fileNameOf(url) || 'index.html'));
};

export const DOWNLOADERS: Record<string, ProgramHandler> = { curl, wget };
