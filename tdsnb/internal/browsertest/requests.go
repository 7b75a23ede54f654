package browsertest

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// Requests loads the page again, and returns every address that it asks for, its own first.
func (p *Page) Requests() []string {
	p.t.Helper()
	var mutex sync.Mutex
	var urls []string
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		return chromedp.Listen(ctx, func(event any) {
			if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
				mutex.Lock()
				defer mutex.Unlock()
				urls = append(urls, sent.Request.URL)
			}
		})
	}), chromedp.Reload())
	mutex.Lock()
	defer mutex.Unlock()
	return slices.Clone(urls)
}
