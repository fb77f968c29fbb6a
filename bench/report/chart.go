package report

import (
	"fmt"
	"html"
	"strings"
)

// The chart's geometry, in pixels.
const (
	chartWidth = 860
	margin     = 20
	labelWidth = 170
	panelWidth = 215
	longestBar = 150
	lineHeight = 22
	barHeight  = 14
)

const chartStyle = `text{font:13px system-ui,-apple-system,"Segoe UI",Helvetica,Arial,sans-serif;fill:#1f2328}` +
	`.title{font-weight:600}.note{fill:#59636e}`

var panels = []struct {
	title, unit string
	values      func(Samples) Values
}{
	{"Time", "s", Samples.Seconds},
	{"CPU", "s", Samples.CPUSeconds},
	{"Memory of the largest process", "MiB", Samples.PeakMiB},
}

// group is the contenders at one work, whose bars share a scale.
type group struct {
	title      string
	contenders []Samples
}

// Chart draws the time, CPU and memory of each contender at each backlog, as SVG.
func (r Results) Chart() string {
	var c canvas
	y := margin + barHeight
	for i, panel := range panels {
		c.text(panelLeft(i), y, "note", panel.title)
	}
	for _, group := range r.groups() {
		y += lineHeight + lineHeight/2
		c.text(margin, y, "title", group.title)
		for _, samples := range group.contenders {
			y += lineHeight
			c.contender(y, samples, group)
		}
	}
	y += lineHeight + lineHeight/2
	c.text(margin, y, "note", "Shorter is better. A bar is the median, and its line the range over rounds. Each group has its own scale.")
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>Time, CPU and memory of lull and its peers</title>
<style>%[3]s</style>
<rect width="%[1]d" height="%[2]d" rx="6" fill="#fff"/>
%[4]s</svg>
`, chartWidth, y+margin, chartStyle, c.String())
}

func (r Results) groups() (groups []group) {
	for title, samples := range r.backlogs() {
		if len(groups) == 0 || groups[len(groups)-1].title != title {
			groups = append(groups, group{title: title})
		}
		last := &groups[len(groups)-1]
		last.contenders = append(last.contenders, samples)
	}
	return groups
}

func panelLeft(i int) int { return margin + labelWidth + i*panelWidth }

type canvas struct{ strings.Builder }

func (c *canvas) text(x, y int, class, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" class="%s">%s</text>`+"\n", x, y, class, html.EscapeString(text))
}

// contender draws one line of the chart, whose text stands on y.
func (c *canvas) contender(y int, samples Samples, among group) {
	color := "#afb8c1"
	if samples[0].Contender == Lull {
		color = "#4493f8"
	}
	c.text(margin, y, "name", string(samples[0].Contender))
	for i, panel := range panels {
		var most float64
		for _, other := range among.contenders {
			most = max(most, panel.values(other).Max())
		}
		length := func(value float64) int {
			if most == 0 {
				return 0
			}
			return int(value / most * longestBar)
		}
		values, left, top := panel.values(samples), panelLeft(i), y-barHeight+2
		fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", left, top, length(values.Median()), barHeight, color)
		if from, to := length(values.Min()), length(values.Max()); from < to {
			fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="2" fill="#1f2328"/>`+"\n", left+from, top+barHeight/2-1, to-from)
		}
		c.text(left+length(values.Max())+6, y, "value", number(values.Median())+" "+panel.unit)
	}
}
