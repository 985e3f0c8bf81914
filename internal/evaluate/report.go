package evaluate

import (
	"context"
	"fmt"
	"html"
	"image"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/fmps/fmps/internal/evaluate/metrics"
	"github.com/fmps/fmps/pkg/fmps"
)

// The names of the scores.
const (
	psnr       = "psnr"
	ssim       = "ssim"
	distance   = "distance"
	perceptual = "perceptual"
	kid        = "kid"
	oddness    = "oddness"
	variety    = "variety"
	seconds    = "seconds"
)

// Report is what a study found.
type Report struct {
	Model   string `json:"model"`
	Task    string `json:"task"`
	Adapter string `json:"adapter"`
	// Features names the network of the perceptual distance and of KID.
	Features string `json:"features,omitempty"`
	Methods  []*Row `json:"methods"`
	// Skipped says why each picture that was left out was.
	Skipped []string `json:"skipped,omitempty"`

	truths       []metrics.Item
	clean, given []image.Image // for the contact sheet
}

// Row is what one method made of all the pictures.
type Row struct {
	Label string `json:"label"`
	fmps.Effort
	// Scores are the means of the pictures', but for the median time.
	Scores   map[string]float64 `json:"scores"`
	Pictures []Record           `json:"pictures"`
	Failure  string             `json:"failure,omitempty"`

	items   []metrics.Item
	results []image.Image
}

func (s Study) newReport(ctx context.Context, methods []Method) (report *Report, err error) {
	report = &Report{Model: s.Model.Config().Name, Task: s.Title}
	if s.Features != nil {
		report.Features = s.Features.Name()
	}
	for _, method := range methods {
		report.Methods = append(report.Methods, &Row{Label: method.label})
	}
	report.Adapter, err = s.Model.Adapter(ctx)
	return report, err
}

func (r *Report) addProblem(p problem) {
	if p.features != nil {
		r.truths = append(r.truths, metrics.Item{Source: p.source, Embedding: metrics.Embedding(p.features)})
	}
	if len(r.clean) < sheetRows {
		r.clean, r.given = append(r.clean, thumbnail(p.truth)), append(r.given, thumbnail(p.given))
	}
}

func (r *Row) add(record Record, p problem, err error) {
	if err != nil {
		r.Failure = fmt.Sprintf("%s: %v", p.name, err)
		return
	}
	for _, embedding := range record.Embeddings {
		r.items = append(r.items, metrics.Item{Source: p.source, Embedding: embedding})
	}
	if len(r.results) < sheetRows {
		r.results = append(r.results, thumbnail(record.result))
	}
	record.result = nil
	r.Effort, r.Pictures = record.Effort, append(r.Pictures, record)
}

// Summarize fills in each method's scores. KID and oddness are against the real items, or if there are none, the clean
// pictures.
func (r *Report) Summarize(reals []metrics.Item) {
	if reals == nil {
		reals = r.truths
	}
	for _, row := range r.Methods {
		if row.Failure != "" || len(row.Pictures) == 0 {
			continue
		}
		row.Scores = map[string]float64{}
		var times []float64
		for _, record := range row.Pictures {
			for name, score := range record.Scores {
				row.Scores[name] += score / float64(len(row.Pictures))
			}
			times = append(times, record.Scores[seconds])
		}
		slices.Sort(times)
		row.Scores[seconds] = times[(len(times)-1)/2] // The first run also compiles.
		for name, score := range map[string]float64{
			kid: metrics.KID(row.items, reals), oddness: metrics.Oddness(row.items, reals),
		} {
			if !math.IsNaN(score) && !math.IsInf(score, 0) {
				row.Scores[name] = score
			}
		}
	}
}

// cell keeps a network's name as text in a Markdown table.
func cell(text string) string {
	line := strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	return strings.NewReplacer("|", `\|`, "[", `\[`).Replace(html.EscapeString(line))
}

// Table returns the methods' scores as Markdown.
func (r *Report) Table() string {
	type column struct{ score, heading, format string }
	columns := slices.DeleteFunc([]column{
		{psnr, "PSNR", "%.2f"},
		{ssim, "SSIM", "%.4f"},
		{distance, "Distance", "%.4g"},
		{perceptual, "Perceptual (" + r.Features + ")", "%.4f"},
		{kid, "KID (" + r.Features + ")", "%.3g"},
		{oddness, "Oddness (" + r.Features + ")", "%.2f"},
		{variety, "Variety", "%.1f"},
		{seconds, "Seconds", "%.3f"},
	}, func(c column) bool {
		return !slices.ContainsFunc(r.Methods, func(row *Row) bool { _, has := row.Scores[c.score]; return has })
	})
	lines := [][]string{{"Method", "Passes"}, slices.Repeat([]string{"---"}, 2+len(columns))}
	for _, c := range columns {
		lines[0] = append(lines[0], cell(c.heading))
	}
	for _, row := range r.Methods {
		line := append([]string{row.Label, "failed"}, make([]string, len(columns))...)
		for i, c := range columns {
			if score, has := row.Scores[c.score]; has {
				line[1], line[2+i] = fmt.Sprint(row.Passes), fmt.Sprintf(c.format, score)
			}
		}
		lines = append(lines, line)
	}
	var table strings.Builder
	aligned := tabwriter.NewWriter(&table, 0, 0, 1, ' ', 0)
	for _, line := range lines {
		_, _ = fmt.Fprintf(aligned, "| %s\t|\n", strings.Join(line, "\t| ")) // A builder cannot fail.
	}
	_ = aligned.Flush()
	return table.String()
}
