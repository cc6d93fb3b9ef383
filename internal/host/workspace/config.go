package workspace

import (
	"fmt"
	"strings"
)

// sharedConfig returns what both of a checkout's git directories take over from the source.
func (s *source) sharedConfig() []setting {
	// Scripts and agents get the line ends that were committed. What they write
	// is normalised if the user's git would do so.
	autocrlf := "false"
	if value := s.get("core.autocrlf"); isTrue(value) || strings.EqualFold(value, "input") {
		autocrlf = "input"
	}
	list := []setting{
		{"core.autocrlf", autocrlf}, {"core.safecrlf", "false"}, {"core.sparseCheckout", "false"},
		{"core.fsmonitor", "false"}, {"core.splitIndex", "false"}, {"core.untrackedCache", "false"},
		{"core.ignoreStat", "false"}, {"core.trustctime", "true"}, {"core.checkStat", "default"},
		{"submodule.recurse", "false"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
	}
	for _, setting := range s.config {
		switch setting.key {
		case "core.eol", "core.excludesfile", "core.attributesfile", "core.longpaths":
			list = append(list, setting)
		}
	}
	return list
}

// privateConfig is for the job's own git, whose commits nobody keeps and which
// must neither need the user's signing key nor lack an identity.
func (s *source) privateConfig() []setting {
	return append(s.sharedConfig(),
		setting{"user.name", "agent"}, setting{"user.email", "agent@stile.invalid"},
		setting{"commit.gpgsign", "false"}, setting{"tag.gpgsign", "false"})
}

// scratchConfig is for the git directory through which Stile writes and takes files.
func (s *source) scratchConfig(noHooks string) []setting {
	list := append(s.sharedConfig(), setting{"core.hooksPath", noHooks})
	enter := s.filterPrefix()
	for _, setting := range s.config {
		section, _, name := splitKey(setting.key)
		switch {
		case section == "filter" && setting.value != "" && name == "process":
			setting.value = enter + setting.value
		case section == "filter" && setting.value != "" && (name == "clean" || name == "smudge"):
			setting.value = strings.ReplaceAll(enter, "%", "%%") + setting.value
		case section != "filter" && setting.key != "core.sharedrepository":
			continue
		}
		list = append(list, setting)
	}
	return list
}

// filterPrefix has one of the user's filters run in the real repository. There it finds
// its keys and stores (git-crypt, LFS), and no script that a job has rewritten.
func (s *source) filterPrefix() string {
	return "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY; cd '" + strings.ReplaceAll(s.dir, "'", `'\''`) + "' || exit; "
}

func formatConfig(list []setting) string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var text strings.Builder
	for _, setting := range list {
		section, subsection, name := splitKey(setting.key)
		if subsection != "" {
			section += ` "` + quote.Replace(subsection) + `"`
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = \"%s\"\n", section, name, quote.Replace(setting.value))
	}
	return text.String()
}
