package report

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/stile/stile/agc"
	"github.com/stile/stile/internal/format/lint"
)

// The part of SARIF 2.1.0 that Stile writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool       sarifTool     `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version,omitempty"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Fingerprints sarifFingerprints `json:"partialFingerprints"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifFingerprints struct {
		Finding string `json:"agcFinding/v1"`
	}
	sarifLocation struct {
		Physical sarifPhysical `json:"physicalLocation"`
	}
	sarifPhysical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndLine     int `json:"endLine,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

func newSARIF(response agc.Response, opts Options) sarifLog {
	levels := [...]string{levelBlocking: "error", levelAdvisory: "warning", levelRepaired: "note"}
	driver := sarifDriver{Name: cmp.Or(response.Gate.ID, "stile"), Version: response.Gate.Version, Rules: []sarifRule{}}
	results := []sarifResult{}
	ruleIndex := map[string]int{}
	files := sources{read: opts.Source}
	for _, f := range response.Findings {
		if _, seen := ruleIndex[f.Class]; !seen {
			ruleIndex[f.Class] = len(driver.Rules)
			driver.Rules = append(driver.Rules, ruleOf(f))
		}
		at := agc.ParseLocation(f.Location)
		where := sarifPhysical{Artifact: artifactAt(opts.FromTop(at.Path))}
		if at.Line > 0 {
			where.Region = sarifRegion{StartLine: at.Line, StartColumn: at.Col}
		}
		results = append(results, sarifResult{
			RuleID:       f.Class,
			RuleIndex:    ruleIndex[f.Class],
			Level:        levels[levelOf(f)],
			Message:      sarifText{fullMessage(f)},
			Locations:    []sarifLocation{{where}},
			Fingerprints: sarifFingerprints{f.ID},
			Fixes:        fixes(f.Remedy, at.Line, &files, opts),
		})
	}
	return sarifLog{
		Schema:  "https://json.schemastore.org/sarif-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{{Tool: sarifTool{driver}, ColumnKind: "unicodeCodePoints", Results: results}},
	}
}

// ruleOf describes a finding's class. One that no rule has, such as a criterion's, is told by the finding's reason.
func ruleOf(f agc.Finding) sarifRule {
	rule, known := lint.Lookup(f.Class)
	if !known {
		why := sarifText{cmp.Or(f.Why, f.Class)}
		return sarifRule{f.Class, sarifText{f.Class}, why, why}
	}
	return sarifRule{f.Class, sarifText{rule.Demand}, sarifText{rule.Demand + " " + rule.Why}, sarifText{rule.Markdown()}}
}

// fixes turns a patch into one SARIF fix. Half a patch would mend nothing, so
// there is none unless every edit is found in its file.
func fixes(remedy agc.Remedy, line int, files *sources, opts Options) []sarifFix {
	if remedy.Kind != agc.RemedyPatch || remedy.Applied || len(remedy.Edits) == 0 {
		return nil
	}
	fix := sarifFix{Description: sarifText{describeEdit(remedy.Edits[0])}}
	for _, edit := range remedy.Edits {
		file := files.get(edit.Path)
		start := file.find(edit.Find, line)
		if start < 0 {
			return nil
		}
		var region sarifRegion
		region.StartLine, region.StartColumn = file.position(start)
		region.EndLine, region.EndColumn = file.position(start + len(edit.Find))
		target := artifactAt(opts.FromTop(edit.Path))
		if n := len(fix.Changes); n == 0 || fix.Changes[n-1].Artifact != target {
			fix.Changes = append(fix.Changes, sarifChange{Artifact: target})
		}
		change := &fix.Changes[len(fix.Changes)-1]
		change.Replacements = append(change.Replacements, sarifReplacement{region, sarifText{edit.Replace}})
	}
	return []sarifFix{fix}
}

func artifactAt(path string) sarifArtifact {
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return sarifArtifact{uri.String()}
}
