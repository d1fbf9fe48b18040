package dashboard

import "time"

// Patience sets how long a read may scan.
func Patience(d time.Duration) Option { return func(s *site) { s.scanLimit = d } }
