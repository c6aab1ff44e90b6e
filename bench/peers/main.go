//go:build unix

// Command peers times tct beside MCP Inspector, promptfoo and aimock, and prints a Markdown table.
// scripts/bench-peers.sh installs them and runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A group is some rows of the table that share their set-up.
type group struct {
	name    string
	measure func(*lab) ([]row, error)
}

var groups = []group{
	{"launch", launchRows}, {"page", pageRows}, {"cli", callRows}, {"case", oneCaseRows}, {"cases", manyCasesRows},
	{"model", modelRows}, {"load", loadRows}, {"live", liveRows},
}

func main() {
	tct := flag.String("tct", "bin/tct", "the binary to time")
	peers := flag.String("peers", "", "the folder that the peers are installed in")
	chosen := flag.String("rows", "", "the groups of rows to measure, separated by commas; default all")
	flag.Parse()
	if err := compare(*tct, *peers, strings.Fields(strings.ReplaceAll(*chosen, ",", " "))); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

// compare fails when a side did not do its work. A missed goal is a result, and no failure.
func compare(tct, peers string, chosen []string) error {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no rows are called %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	tct, tctErr := filepath.Abs(tct)
	peers, peersErr := filepath.Abs(peers)
	if err := errors.Join(tctErr, peersErr); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Println("| Work | tct | Against | Its figure | Ratio | Goal | Result |\n|---|--:|---|--:|--:|--:|---|")
	var faults []error
	for _, g := range groups {
		if ctx.Err() != nil || len(chosen) > 0 && !slices.Contains(chosen, g.name) {
			continue
		}
		rows, err := inLab(ctx, tct, peers, g.measure)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", g.name, err))
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return errors.Join(faults...)
}
