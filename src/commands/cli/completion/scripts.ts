// The scripts list no commands. They ask strut on each Tab, so a saved script stays correct after an upgrade.

/** The hidden command that they call, with the words up to the cursor. It prints one candidate per line. */
export const COMPLETE_COMMAND = '__complete';

/** Printed in place of candidates, this tells the script to let the shell complete file names. */
export const COMPLETE_FILES_MARKER = ':files';

export const COMPLETION_SCRIPTS = {
  bash: `
_strut() {
  local line program=\${COMP_WORDS[0]/#\\~/$HOME}
  COMPREPLY=()
  while IFS= read -r line; do
    if [ "$line" = ${COMPLETE_FILES_MARKER} ]; then
      compopt -o default 2>/dev/null
    else
      COMPREPLY+=("\${line%%$'\\t'*}")
    fi
  done < <("$program" ${COMPLETE_COMMAND} -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _strut strut strut-workflow`,

  zsh: `
_strut() {
  local -a found
  found=(\${(f)"$(\${~words[1]} ${COMPLETE_COMMAND} -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $found == ${COMPLETE_FILES_MARKER} ]]; then
    compset -P '--*='
    _files
  else
    found=("\${(@)\${(@)found//:/\\\\:}/$'\\t'/:}")
    _describe strut found
  fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _strut strut strut-workflow`,

  fish: `
function __strut_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] ${COMPLETE_COMMAND} -- $words[2..] "$current" 2>/dev/null)
    if test "$found" = ${COMPLETE_FILES_MARKER}
        __fish_complete_path "$current"
    else
        string join \\n -- $found
    end
end
complete -c strut -f -a '(__strut_complete)'
complete -c strut-workflow -f -a '(__strut_complete)'`,
};
