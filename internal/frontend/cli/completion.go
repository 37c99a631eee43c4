package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/frontend/output"
)

const subcommands, shells = "check sizes submit serve", "bash zsh fish"

// bashCompletion gets --format=j as three words from bash, and as one from zsh.
const bashCompletion = `_gsql() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} choices= prefix=
	if [[ $word == --*=* ]]; then before=${word%%%%=*} prefix=${word%%%%=*}= word=${word#*=}
	elif [[ $word == "=" ]]; then word=
	elif [[ $before == "=" ]]; then before=${COMP_WORDS[COMP_CWORD-2]}
	fi
	if [[ $before == --format ]]; then choices='%s'
	elif [[ $before == --completion ]]; then choices='%s'
	elif [[ $word == -* ]]; then choices='%s'
	elif [[ $COMP_CWORD == 1 && $word ]]; then choices='%s'
	fi
	COMPREPLY=($(compgen -P "$prefix" -W "$choices" -- "$word"))
}
complete -o default -F _gsql gsql
`

// zshPrelude lets zsh read bash's script. That needs zsh's own completion system, which a start-up file may not have loaded.
const zshPrelude = `(( $+functions[compdef] )) || { autoload -U compinit && compinit -i }
autoload -U +X bashcompinit && bashcompinit
`

// completion returns a script that lets a shell complete the flags, from their one list.
func completion(shell string) (string, error) {
	formats := strings.Join(expr.Map(output.Formats, func(f output.Format) string { return string(f) }), " ") + " sarif"
	var flags []*pflag.Flag
	newConfig().flags().VisitAll(func(f *pflag.Flag) { flags = append(flags, f) })
	names := strings.Join(expr.Map(flags, func(f *pflag.Flag) string { return "--" + f.Name }), " ")
	bash := fmt.Sprintf(bashCompletion, formats, shells, names, subcommands)
	switch shell {
	case "bash":
		return bash, nil
	case "zsh":
		return zshPrelude + bash, nil
	case "fish":
		return fishCompletion(flags, map[string]string{"format": formats, "completion": shells}), nil
	}
	return "", errors.New("it is bash, zsh or fish")
}

// fishCompletion takes the values of those flags that have only a few.
func fishCompletion(flags []*pflag.Flag, choices map[string]string) string {
	script := fmt.Sprintf("complete -c gsql -n __fish_use_subcommand -a '%s'\n", subcommands)
	for _, f := range flags {
		_, purpose := pflag.UnquoteUsage(f)
		script += fmt.Sprintf("complete -c gsql -l %s -d '%s'", f.Name, strings.ReplaceAll(purpose, "'", `\'`))
		if f.Shorthand != "" {
			script += " -s " + f.Shorthand
		}
		if choices[f.Name] != "" {
			script += fmt.Sprintf(" -x -a '%s'", choices[f.Name])
		} else if f.NoOptDefVal == "" { // it takes a value
			script += " -r"
		}
		script += "\n"
	}
	return script
}
