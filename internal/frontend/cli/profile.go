package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/frontend/profile"
	"github.com/gsql/gsql/internal/frontend/shell"
)

// setProfile takes the value of --profile.
func (c *config) setProfile(path string) error {
	if path == "" {
		return errors.New("the file name is empty")
	}
	c.profile = path
	c.session.Measure = true
	return nil
}

// checkProfile refuses, before anything runs, a page that could not be written or would destroy a script.
func (c *config) checkProfile() error {
	if c.profile == "" {
		return nil
	}
	page, _ := os.Stat(c.profile)
	stdin, _ := os.Stdin.Stat()
	isPage := func(s script) bool { return sameFile(s.path, c.profile) }
	switch folder, err := os.Stat(filepath.Dir(c.profile)); {
	case c.remote != "":
		return errors.New("--profile measures plans on this machine, so it cannot go with --remote or SPARK_REMOTE")
	case slices.ContainsFunc(slices.Concat(c.inits, c.scripts), isPage), strings.EqualFold(filepath.Ext(c.profile), ".sql"),
		page != nil && page.Mode().IsRegular() && os.SameFile(page, stdin):
		return fmt.Errorf("--profile %s would overwrite a script; give it the name of an HTML file", c.profile)
	case page != nil && page.IsDir():
		return fmt.Errorf("--profile %s is a folder", c.profile)
	case err != nil || !folder.IsDir():
		return fmt.Errorf("--profile %s: there is no folder %s", c.profile, filepath.Dir(c.profile))
	}
	return nil
}

// profileFile is the page of --profile, until it is written.
type profileFile struct {
	page profile.Page
	path string
}

func newProfileFile(c *config) *profileFile {
	p := &profileFile{path: c.profile}
	for _, values := range []map[string]string{c.session.Conf, c.variables, c.params} {
		for name, value := range values {
			p.page.Conceal(name, value)
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		p.page.Conceal(name, value)
	}
	return p
}

func (p *profileFile) write() error {
	file, err := os.Create(p.path)
	if err == nil {
		err = errors.Join(p.page.Write(file), file.Close())
	}
	if err != nil {
		err = fmt.Errorf("cannot write the profile: %w", err)
	}
	return err
}

// profiler is an engine that keeps each statement's plan, and writes the page when it is closed.
type profiler struct {
	shell.Engine
	*profileFile
}

func (p *profiler) Query(ctx context.Context, src *gsql.Source, params map[string]string) (shell.Result, error) {
	result, err := p.Engine.Query(ctx, src, params)
	if err != nil {
		p.page.Add(profile.Statement{Source: src, Err: err})
		return nil, err
	}
	return profiledResult{result.(*gsql.Result), src, &p.page}, nil
}

func (p *profiler) Close() error { return errors.Join(p.write(), p.Engine.Close()) }

type profiledResult struct {
	*gsql.Result
	source *gsql.Source
	page   *profile.Page
}

func (r profiledResult) Close() error {
	err := r.Result.Close()
	r.page.Add(profile.Statement{Source: r.source, Plan: r.Plan(), Err: r.Err()})
	return err
}
