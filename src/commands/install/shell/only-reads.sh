# shellcheck shell=sh
# For when no gate can run. Succeeds if the tool call on standard input is one that no built-in gate could object to.

# Coarser than src/shared/secrets/key-files.ts, so that it covers every name there.
key_files='\.env|\.dev\.vars|\.ssh|\.gnupg|\.aws|\.docker|\.kube|\.config.+(gh|gcloud)[/\\]|id_(rsa|dsa|ecdsa|ed25519)|ssh_host_'
key_files=$key_files'|\.(ppk|pem|key|p8|p12|pfx|jks|keystore|kdbx)$|netrc|pgpass|vault-token|npmrc|pypirc|yarnrc|my\.cnf'
key_files=$key_files'|credentials|(secrets?|service.account.*)\.(json|ya?ml|toml)$'

# Every text that the call gives for a key, a line each. Within a JSON string, quotes are escaped and cannot match.
given() {
  printf '%s\n' "$call" | grep -Eo "[{,] *\"$1\" *: *\"([^\"\\\\]|\\\\.)*\"" | sed 's/^[^:]*: *"//; s/"$//'
}

only_reads() {
  call=$(cat) || return
  # A tool whose input has a `tool_name` of its own gives two lines, and so matches nothing.
  case $(given tool_name) in
    Glob | WebFetch | WebSearch | ToolSearch | TodoWrite | AskUserQuestion | Skill) ;;
    # Matching lines could come from a key file.
    Grep) [ "$(given output_mode)" != content ] ;;
    Read)
      file=$(given file_path)
      printf '%s\n' "$file" "$(readlink -f -- "$file" 2>/dev/null)" | grep -Eiq "$key_files"
      [ $? = 1 ] && [ -n "$file" ]
      ;;
    *) return 1 ;;
  esac
}
