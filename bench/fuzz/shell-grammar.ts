// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the shell's own expansions
const words = (text: string) => text.trim().split(/\s+/);
const lines = (text: string) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n'));

export const SHELL_GRAMMAR = {
  list: lines(`‹simple›
    ‹command›
    ‹command›
    ‹command›; ‹list›
    ‹command›⏎‹list›
    ‹command› && ‹list›
    ‹command› || ‹list›
    ‹command› | ‹list›
    ‹command› |& ‹list›
    ‹command› & ‹list›`),
  command: [
    '‹simple›',
    '‹simple›',
    '‹simple› ‹redirect›',
    '‹simple› ‹redirect›',
    '‹compound›',
    '‹compound›',
    '‹idiom›',
  ],
  simple: lines(`‹program› ‹word›
    ‹program› ‹option› ‹word› ‹word›
    ‹program› ‹word› ‹option› ‹word› ‹option›
    ‹program› ‹option› ‹option› ‹word› ‹word› ‹word›
    git ‹verb› ‹option› ‹word›
    git ‹verb› ‹word› ‹word›
    ‹wrapper› ‹simple›
    ‹name›=‹word›
    ‹name›+=‹word› ‹simple›
    ‹name›=(‹word› ‹word›)
    ‹word› ‹word›`),
  compound: lines(`{ ‹list›; }
    ( ‹list› )
    { ‹list›; } ‹redirect›
    if ‹list›; then ‹list›; fi
    if ‹list›; then ‹list›; elif ‹list›; then ‹list›; else ‹list›; fi
    for ‹name› in ‹word› ‹word›; do ‹list›; done
    for ‹name›; do ‹list›; done
    for ((‹sum›; ‹sum›; ‹sum›)); do ‹list›; done
    select ‹name› in ‹word›; do ‹list›; done
    while ‹list›; do ‹list›; done
    until ‹list›; do ‹list›; done ‹redirect›
    case ‹word› in ‹word›) ‹list›;; (‹word›|‹word›) ‹list›;& *) ;; esac
    f() { ‹list›; }; f ‹word›
    function g { ‹list›; }
    coproc { ‹list›; }
    [[ ‹word› ‹test› ‹word› ]]
    [ ‹word› ‹test› ‹word› ]
    (( ‹sum› ))`),
  idiom: lines(`: # it's ‹plain›⏎:
    cat <<EOF ‹redirect›⏎‹word›⏎EOF⏎:
    ‹program› <<'E F'⏎‹list›⏎E F⏎:
    cat <<-A <<B⏎‹word›⏎A⏎‹word›⏎B⏎:
    echo "$(cat <<'EOF'⏎it's ) ‹word›⏎EOF⏎)"
    bash -c '‹simple›' ‹word›
    eval "‹simple›"
    alias f='‹simple›'
    trap '‹simple›' EXIT
    find ‹word› -name ‹word› -exec ‹simple› {} \\;
    sed -i ‹word› ‹word›
    printf ‹word› ‹word›
    while read -r ‹name›; do ‹list›; done < ‹word›`),
  redirect: ['> ‹word›', ...words('>> >| &> &>> 2> < <> <<< >& {x}>').map((sign) => `${sign} ‹word›`), '2>&1', '3<&-'],
  word: [
    ...Array(6).fill('‹plain›'),
    ...lines(`‹word›‹word›
    '‹plain› ‹plain›'
    "‹part› ‹part›"
    ‹part›
    ‹part›
    {‹word›,‹word›}
    {‹number›..‹number›..‹number›}
    $'\\x41\\n\\u00e9\\0\\''
    <(‹list›)
    >(‹list›)`),
  ],
  part: [
    '$‹name›',
    ...words('$@ $* $# $1 $? $$ ${#‹name›} ${!‹name›} ${‹name›[@]} ${‹name›[‹sum›]} ${‹name›:‹sum›:‹sum›} ${‹name›@Q}'),
    ...words(':- := :+ ? # ## % %% / // ^^ ,').map((sign) => `\${‹name›${sign}‹word›}`),
    ...['${‹name›//‹word›/‹word›}', '$( ‹list› )', '`‹simple›`', '$((‹sum›))', '$(< ‹plain›)'],
  ],
  sum: [
    '‹number›',
    '‹name›',
    '‹name›++',
    '(‹sum›)',
    '‹name›=‹sum›',
    '‹sum›?‹sum›:‹sum›',
    ...words('+ - * / % ** < << && ,').map((sign) => `‹sum›${sign}‹sum›`),
  ],
  number: words('1 0 2 -1 10 007 99999 0x1f 2#101 1e9 99999999999999999999 a z'),
  name: words('x y i IFS PWD HOME OLDPWD __proto__ constructor'),
  test: words('= == != =~ -eq -lt -nt -a'),
  plain:
    words(String.raw`a src/cart.js src src/ . .. ~ ~/x - -- .env .git README.md src/*.js ** * [a-z]* [z-a] [[:alpha:]] ?
    @(a|b) s/a/b/g s/\\\(/x/ %s %999999999s %*d %b HEAD main origin HEAD~1 a:b :/ +main new/deep/x.js /dev/null /dev/stdin
    /dev/zero 0 1 99999999999 {} \; '' "" __proto__ constructor toString a=b of=x é \\ 'a\' x.sh`),
  option: words(
    '-r -f -rf -i -n -e -c -p -a -t -o -d -C -I -m -b -u -0 -1 -- --force --all --output=x -I{} -n0 -E -F -s -z',
  ),
  wrapper: words('env sudo command exec time ! nohup xargs builtin npx nice').concat(
    'timeout 5',
    'xargs -I{}',
    'env -C src',
  ),
  verb: words(
    'add commit push switch checkout merge reset restore rm mv stash branch clean rebase apply worktree config diff',
  ),
  program:
    words(`echo printf cat cp mv rm ln mkdir touch tee sed awk grep rg find xargs tar unzip curl wget dd install rsync
    truncate patch head tail sort cut tr seq yes basename dirname realpath ls cd pushd popd export local declare unset set shift
    read mapfile source eval alias shopt test true false break continue return exit let bash sh python3 node perl ruby php gh
    chmod mktemp prettier pwsh f g`),
};

export const SHELL_PIECES = [
  ...words(
    String.raw`' " \ ( ) { } [ ] [[ ]] (( )) $( $(( $[ $' $" ; ;; & && | || < > << <<< # * ? ~ ! = , . ../ / - $ % a/`,
  ),
  ...[
    '`',
    '${',
    '\\\n',
    '\n',
    ' ',
    '<<EOF\n',
    '\nEOF\n',
    ' do ',
    ' done',
    ' then ',
    ' fi',
    ' esac',
    'if ',
    '{a,b}',
    '$x',
  ],
];
