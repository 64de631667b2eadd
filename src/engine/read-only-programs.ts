import type { RunEffect } from '../effects/effect.ts';

/** Programs that change nothing, or nothing that their effects do not show. */
const READERS = new Set(
  `: [ [[ awk base64 basename bat cat cd cksum cmp column comm cp cut date df diff dirname du echo egrep exit export
  false fd fgrep file find fold grep head hexdump id jq less local ls md5sum more nl od paste popd printenv printf pushd
  pwd read readlink realpath rev rg sed set sha1sum sha256sum shasum sleep sort stat strings tac tail test tr tree true
  type uname uniq wc which whoami xxd yq zcat zgrep
  dir gc gci get-childitem get-content get-item get-location select-object select-string set-location test-path
  write-host write-output where-object foreach-object join-path format-list format-table sort-object measure-object`.split(
    /\s+/,
  ),
);

export const isReadOnlyProgram = ({ name, opaque }: RunEffect): boolean => !opaque && READERS.has(name.toLowerCase());
