# shellcheck shell=sh
# Used when strut itself cannot run, to let through the tool calls that no built-in gate could refuse.

# Coarser than src/shared/secrets/key-files.ts, so that it covers every name there.
key_files='\.env|\.dev\.vars|\.ssh|\.gnupg|\.aws|\.docker|\.kube|\.config.+(gh|gcloud)[/\\]|[_-](rsa|dsa|ecdsa|ed25519)|ssh_host_'
backup='([._ -](orig|bak|bk|backup|old|save|copy|prev|tmp|[0-9]+)|~)*$'
key_files=$key_files'|\.(ppk|pem|key|p8|p12|pfx|jks|keystore|kdbx)'$backup'|netrc|pgpass|vault-token|npmrc|pypirc|yarnrc|my\.cnf'
key_files=$key_files'|credentials|(secrets?|service.account.*)\.(json|ya?ml|toml)'$backup

# Prints each string value that the payload has for a key. Quotes within a JSON string are escaped, so they cannot match.
values_of() {
  printf '%s\n' "$call" | grep -Eo "[{,] *\"$1\" *: *\"([^\"\\\\]|\\\\.)*\"" | sed 's/^[^:]*: *"//; s/"$//'
}

# Succeeds if the payload on standard input is such a call.
only_reads() {
  call=$(cat) || return
  # A tool whose input has a `tool_name` of its own gives two lines, and so matches nothing.
  case $(values_of tool_name) in
    Glob | WebFetch | WebSearch | ToolSearch | TodoWrite | AskUserQuestion | Skill) ;;
    # Matching lines could come from a key file.
    Grep) [ "$(values_of output_mode)" != content ] ;;
    Read)
      file=$(values_of file_path)
      printf '%s\n' "$file" "$(readlink -f -- "$file" 2>/dev/null)" | grep -Eiq "$key_files"
      [ $? = 1 ] && [ -n "$file" ]
      ;;
    *) return 1 ;;
  esac
}
