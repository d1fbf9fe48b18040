package dashboard

import (
	"embed"
	"net/http"
)

//go:embed static
var staticFiles embed.FS

func serveStatic(w http.ResponseWriter, r *http.Request) {
	// Short, so that an upgrade shows soon.
	w.Header().Set("Cache-Control", "private, max-age=300")
	http.ServeFileFS(w, r, staticFiles, "static/"+r.PathValue("file"))
}
