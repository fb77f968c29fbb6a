package tmpl

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it works up to the limits on one goroutine, which is slow under the race detector and shows it nothing")
	}
}

func TestRunawayTemplatesFail(t *testing.T) {
	skipIfShort(t)
	const big = `{{ $s := repeat 1000000 "a" }}`
	// $l is small in memory and holds $d a thousand times.
	const shared = big + `{{ $d := dict }}{{ $l := list $d }}{{ range 10 }}{{ $l = list $l $l }}{{ end }}{{ $_ := set $d "k" $s }}`
	for name, tc := range map[string]struct {
		text string
		want Reason
	}{
		"long text":             {strings.Repeat("a", MaxOutput+1), errLongText},
		"many actions":          {strings.Repeat("{{1}}", maxActions+1), errComplex},
		"many terms":            {"{{ list" + strings.Repeat(" 1", maxNodes) + "}}", errComplex},
		"deep blocks":           {strings.Repeat("{{if 1}}", 2000) + strings.Repeat("{{end}}", 2000), errNesting},
		"long output":           {big + `{{ $s }}{{ $s }}`, errLongOutput},
		"silent loop":           {`{{ range 1000000000 }}{{ end }}`, errSteps},
		"nested loops":          {`{{ $l := until 999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}`, errSteps},
		"recursion":             {`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, errNesting},
		"branching recursion":   {`{{ define "a" }}{{ if . }}{{ template "a" (sub . 1) }}{{ template "a" (sub . 1) }}{{ end }}{{ end }}{{ template "a" 60 }}`, errSteps},
		"until":                 {`{{ until 1000000000 }}`, errMemory},
		"untilStep wrapping":    {`{{ untilStep 9223372036854775800 9223372036854775807 100 }}`, errMemory},
		"seq":                   {`{{ seq 1 -1000000000 }}`, errMemory},
		"repeat":                {`{{ repeat 9223372036854775807 "ab" }}`, errMemory},
		"indent":                {`{{ indent 100000 (repeat 100000 "\n") }}`, errMemory},
		"replace":               {big + `{{ replace "" $s $s }}`, errMemory},
		"wrapWith":              {big + `{{ wrapWith 1 $s $s }}`, errMemory},
		"join":                  {big + `{{ join $s (until 10000) }}`, errMemory},
		"split":                 {big + `{{ split "" $s }}`, errMemory},
		"random text":           {`{{ randAlpha 1000000000 }}`, errMemory},
		"random bytes":          {`{{ randBytes 1000000000 }}`, errMemory},
		"printf width":          {`{{ printf "%999999999s" "" }}`, errMemory},
		"printf width of items": {`{{ printf "%*d" 999999 (until 10000) }}`, errMemory},
		"printf repeats":        {big + `{{ printf (repeat 1000 "%[1]s") $s }}`, errMemory},
		"doubling string":       {`{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`, errMemory},
		"doubling list":         {`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}`, errMemory},
		"doubling by a method":  {`{{ $s := "2" }}{{ $t := toDate "2006-01-02" "2020-11-22" }}{{ range 99 }}{{ $s = $t.Format $s }}{{ end }}`, errMemory},
		"many large values":     {big + `{{ range 99 }}{{ $_ := upper $s }}{{ end }}`, errMemory},
		"printing shared parts": {shared + `{{ $l }}`, errMemory},
		"comparing shared":      {shared + `{{ eq $l $l }}`, errMemory},
		"comparing in a loop":   {big + `{{ $t := lower $s }}{{ range 500000 }}{{ if eq $s $t }}{{ end }}{{ end }}`, errSteps},
		"dict holding itself":   {`{{ $d := dict }}{{ $_ := set $d "d" $d }}`, errDeepValue},
		"merged into itself":    {`{{ $d := dict }}{{ $_ := merge $d (dict "l" (list $d)) (dict "d" $d) $d $d }}`, errDeepValue},
		"uniq":                  {`{{ uniq (until 100000) }}`, errSteps},
		"large pattern":         {`{{ regexMatch (repeat 1000 "a{1000}") "" }}`, errMemory},
		"slow pattern":          {big + `{{ regexMatch "a{1000}b" $s }}`, errSteps},
		"quadratic search":      {big + `{{ regexFindAll "a*b|a" $s -1 }}`, errSteps},
		"large replacement":     {big + `{{ regexReplaceAll ".+" $s (repeat 1000 "$0") }}`, errMemory},
		"JSON of many maps":     {`{{ fromJson (print "[" (repeat 300000 "{},") "1]") }}`, errMemory},
		"YAML aliases":          {big + `{{ fromYaml (print "a: &a " $s "\nb: [" (repeat 500 "*a,") "]") }}`, errMemory},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := execute(t.Context(), strict, Source{Text: tc.text}, nil)
			assert.ErrorIs(t, err, tc.want)
			assert.Empty(t, heavyTurn)
		})
	}
}

func TestCostlyFunctionsArePaidForBeforeTheyRun(t *testing.T) {
	skipIfShort(t)
	for _, call := range []string{`genPrivateKey "rsa"`, `bcrypt "p"`, `htpasswd "u" "p"`, `genCA "a" 1`, `derivePassword 1 "long" "p" "u" "s"`} {
		// The loop leaves less than any of them costs.
		text := fmt.Sprintf(`{{ $s := repeat 1000000 "a" }}{{ range 157 }}{{ $_ := hasPrefix "b" $s }}{{ end }}%s{{ %s }}`, "\n", call)
		_, err := execute(t.Context(), strict, Source{Text: text}, nil)
		assert.ErrorIs(t, err, errSteps, call)
		assert.ErrorContains(t, err, "line 2", call)
	}
}

func TestLargeHonestTemplatesPass(t *testing.T) {
	skipIfShort(t)
	data := map[string]string{}
	for i := range 1000 {
		data[fmt.Sprintf("key-%d", i)] = strings.Repeat("value ", 8)
	}
	for _, text := range []string{
		`{{ repeat 1048576 "a" }}`,
		`{{ repeat 700000 "a" | b64enc | b64dec | printf "%s" | quote | nindent 4 }}`,
		`{{ $d := dict }}{{ range $k, $v := . }}{{ $_ := set $d (upper $k) $v }}{{ end }}{{ toYaml $d | fromYaml | toPrettyJson | fromJson }}`,
		`{{ $l := list }}{{ range $k, $v := . }}{{ $l = append $l (printf "%s=%s" $k $v) }}{{ end }}{{ uniq $l | join "\n" }}`,
		`{{ $s := "" }}{{ range $k, $v := . }}{{ $s = printf "%s%s=%s\n" $s $k $v }}{{ end }}{{ regexReplaceAll "\\s+" $s " " }}`,
		`{{ range $k, $v := . }}{{ regexReplaceAll "[^a-z0-9]+" $k "_" }}={{ index $ $k }}{{ end }}`,
		`{{ range until 100000 }}{{ . }}{{ end }}`,
	} {
		_, err := execute(t.Context(), strict, Source{Text: text}, data)
		assert.NoError(t, err, text)
	}
}

func TestACancelledContextStopsARun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e := New(Options{Funcs: dict{"cancel": func() string { cancel(); return "" }}})
	_, err := execute(ctx, e, Source{Text: `{{ range 10 }}{{ cancel }}{{ end }}`}, nil)
	require.ErrorIs(t, err, context.Canceled)
}
