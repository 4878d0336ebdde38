// Command orders is the small ETL job that the examples gate. It turns a shop's
// export, one row for each order line in Berlin time, into a Parquet table with
// one row for each order. Run it in this directory:
//
//	go run .
package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata"

	"github.com/parquet-go/parquet-go"
)

// An Order is a row of the warehouse's table.
type Order struct {
	ID       int64     `parquet:"order_id"`
	Email    string    `parquet:"email"`
	PlacedAt time.Time `parquet:"placed_at,timestamp(microsecond)"`
	Status   string    `parquet:"status"`
	Items    int32     `parquet:"items"`
	Cents    int64     `parquet:"total,decimal(2:12)"`
	LoadedAt time.Time `parquet:"loaded_at,timestamp(microsecond)"`
}

func main() {
	if err := load("data/shop_export.csv", "Europe/Berlin", "data/orders.parquet"); err != nil {
		log.Fatal(err)
	}
}

// load sums up the lines of each order that was not cancelled.
func load(export, shopZone, table string) error {
	zone, err := time.LoadLocation(shopZone)
	if err != nil {
		return err
	}
	f, err := os.Open(export)
	if err != nil {
		return err
	}
	defer f.Close()
	lines, err := csv.NewReader(f).ReadAll()
	if err != nil {
		return err
	}

	var orders []Order
	for n, fields := range lines {
		if n == 0 || fields[3] == "cancelled" {
			continue
		}
		line, err := parseLine(fields, zone)
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", export, n+1, err)
		}
		if last := len(orders) - 1; last >= 0 && orders[last].ID == line.ID {
			orders[last].Items += line.Items
			orders[last].Cents += line.Cents
		} else {
			orders = append(orders, line)
		}
	}
	return parquet.WriteFile(table, orders)
}

// parseLine returns an order that has only this line.
func parseLine(fields []string, zone *time.Location) (Order, error) {
	id, idErr := strconv.ParseInt(fields[0], 10, 64)
	placedAt, timeErr := time.ParseInLocation(time.DateTime, fields[2], zone)
	quantity, quantityErr := strconv.ParseInt(fields[5], 10, 32)
	cents, priceErr := strconv.ParseInt(strings.Replace(fields[6], ".", "", 1), 10, 64)
	return Order{
		ID: id, Email: strings.ToLower(fields[1]), PlacedAt: placedAt, Status: fields[3],
		Items: int32(quantity), Cents: quantity * cents, LoadedAt: time.Now(),
	}, errors.Join(idErr, timeErr, quantityErr, priceErr)
}
