module github.com/ptxsort/ptxsort/tools/bench

go 1.26.0

require (
	github.com/ptxsort/ptxsort v0.0.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/ebitengine/purego v0.11.3 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/ptxsort/ptxsort => ../..

tool github.com/ptxsort/ptxsort/tools/gen-ptx
