package fingerprint_test

import (
	"fmt"
	"log"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/fingerprint"
)

func ExampleSum() {
	declared, err := fingerprint.Sum(".", "Sum")
	if err != nil {
		log.Fatal(err)
	}
	missing, err := fingerprint.Sum(".", "Product")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(declared == missing)
	// Output: false
}
