// Command replay runs a program against a model server that answers from a folder of replies.
package main

import (
	"errors"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"

	"gh-review/phases/internal/fake/model"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: replay FOLDER PROGRAM [ARGUMENT...]")
	}
	server := httptest.NewServer(model.New(os.Args[1]))
	program := exec.Command(os.Args[2], os.Args[3:]...)
	program.Env = append(os.Environ(), "GH_REVIEW_BASE_URL="+server.URL+"/v1")
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := program.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		log.Fatal(err)
	}
}
