package issuer

import (
	"flag"
	"fmt"
	"net/http"
	"os"
)

// Browser opens the page that is its argument, and follows its redirect.
func Browser() {
	flags := flag.NewFlagSet("browser", flag.ExitOnError)
	isRemote := flags.Bool("remote", false, "print the redirect, like one on another machine that cannot load it")
	_ = flags.Parse(os.Args[1:])
	record("browser %s", flags.Arg(0))
	browser := http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if *isRemote {
			fmt.Println(next.URL)
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := browser.Get(flags.Arg(0))
	check(err)
	check(response.Body.Close())
}
