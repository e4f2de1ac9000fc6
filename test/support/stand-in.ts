/**
 * A toolchain for testing the engine and its faults. The compiler is a shell script whose `body` sees the
 * program as $1 and can ask `has OP`. It logs each call's process id. The printer only copies.
 */
export function standIn(body) {
  return {
    "bin/iree-compile": `#!/bin/bash
[ "$1" = --version ] && { echo "IREE compiler version 9.9.9 @ abc"; exit; }
here="@WORKSPACE@/bin"
echo $$ >> "$here/calls.log"
file=$1
has() { grep -q "\\"$1\\"" "$file"; }
fail() { echo "$file:$(grep -n -m1 "\\"$1\\"" "$file" | cut -d: -f1):5: error: $2" >&2; status=1; }
status=0
${body}
[ $status = 0 ] && [ "\${@: -2:1}" = -o ] && [ ! -e "\${@: -1}" ] && echo module > "\${@: -1}"
exit $status
`,
    "bin/iree-opt": '#!/bin/bash\ncp "$1" "${@: -1}"\n',
  };
}

export const COMMAND = [
  "--",
  "bin/iree-compile",
  "model.mlir",
  "--iree-hal-target-backends=vmvx",
  "-o",
  "model.vmfb",
];
