# Run with: sourcecompare run examples/flowman/scenarios.yml
# Add --var region=south to see a difference.
environment:
  - region=north

relations:
  stock:
    kind: file
    format: csv
    location: ${project.basedir}/data/stock
    options:
      header: true
    partitions:
      - {name: region, type: string}
    schema:
      kind: spark
      file: ${project.basedir}/data/stock.schema.json

targets:
  load_stock:
    kind: relation
    relation: stock
    mapping: stock_by_region

  verify_stock:
    kind: compare
    description: The nightly load leaves the stock that was counted in $region
    actual:
      kind: relation
      relation: stock
      partition:
        region: $region
    expected:
      kind: values
      columns: {sku: string, units: integer, price: "decimal(9,2)", region: string}
      records:
        - [A-100, 12, 4.50, $region]
        - [B-200, 0, 19.99, $region]
        - [C-300, 7, null, $region]

  verify_export:
    kind: compare
    description: The JSON export holds every region
    compareSchema: true
    ignoreOrder: true
    ignoreNullability: true
    actual:
      kind: file
      format: json
      location: ${project.basedir}/data/export.json
      schema:
        fields:
          - {name: region, type: string}
          - {name: sku, type: string}
          - {name: units, type: int}
          - {name: price, type: "decimal(9,2)"}
    expected:
      kind: relation
      relation: stock
