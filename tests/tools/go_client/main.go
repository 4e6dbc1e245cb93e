// A client in Go, which finds the driver by its manifest.
package main

import (
	"context"
	"fmt"

	"github.com/apache/arrow-adbc/go/adbc/drivermgr"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	database := must(drivermgr.Driver{}.NewDatabase(map[string]string{"driver": "thresher"}))
	defer database.Close()
	connection := must(database.Open(ctx))
	defer connection.Close()
	statement := must(connection.NewStatement())
	defer statement.Close()
	must(0, statement.SetSqlQuery("CREATE TABLE t AS FROM range(4)"))
	fmt.Println(must(statement.ExecuteUpdate(ctx)))
	must(0, statement.SetSqlQuery("SELECT range * 2 FROM t"))
	rows, _, err := statement.ExecuteQuery(ctx)
	defer must(rows, err).Release()
	for rows.Next() {
		fmt.Println(rows.RecordBatch().Column(0))
	}
}
