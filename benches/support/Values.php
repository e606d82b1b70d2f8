<?php

declare(strict_types=1);

use Illuminate\Database\Eloquent\Collection;

/** What the benchmarks store. */
final class Values
{
    /** A product of nine fields, about 350 bytes as JSON. */
    public static function row(int $id): array
    {
        return [
            'id' => $id,
            'sku' => sprintf('SKU-%08d', $id),
            'name' => "Stainless steel kettle, model {$id}",
            'description' => "Boils 1.7 litres in four minutes and switches itself off. Brushed body, washable filter and a cordless base. Batch {$id}.",
            'price' => 19.99 + ($id % 500),
            'stock' => $id % 97,
            'active' => ($id % 11) !== 0,
            'image' => "https://img.example.com/products/{$id}/front.jpg",
            'updated_at' => gmdate('Y-m-d H:i:s', 1_700_000_000 + $id),
        ];
    }

    /** Fifty rows. */
    public static function list(int $id): array
    {
        return array_map(self::row(...), range(50 * $id, (50 * $id) + 49));
    }

    public static function offer(int $id): Offer
    {
        $row = self::row($id);
        return new Offer($id, $row['name'], $row['active'], new Money((int) round(100 * $row['price']), 'EUR'));
    }

    /** A row as Eloquent builds it from a query's result. */
    public static function model(int $id): Product
    {
        return (new Product())->newFromBuilder(self::row($id), 'mysql');
    }

    /** Fifty models, each with a brand of its own as a loaded relation. */
    public static function collection(int $id): Collection
    {
        $products = new Collection();
        foreach (array_column(self::list($id), 'id') as $number) {
            $brand = ['id' => $number, 'name' => "Brand {$number}", 'country' => 'DE'];
            $products->push(self::model($number)->setRelation('brand', (new Brand())->newFromBuilder($brand, 'mysql')));
        }
        return $products;
    }

    /**
     * @param 'integer'|'row'|'list'|'object'|'model'|'collection'|'listing' $kind
     * @return array<string, mixed>
     */
    public static function keyed(string $kind, int $count): array
    {
        $values = [];
        for ($id = 1; $id <= $count; $id++) {
            $values["{$kind}_{$id}"] = match ($kind) {
                'integer' => $id,
                'row' => self::row($id),
                'list' => self::list($id),
                'object' => self::offer($id),
                'model' => self::model($id),
                'collection' => self::collection($id),
                'listing' => ['order' => SortOrder::Newest, 'rows' => self::list($id)],
            };
        }
        return $values;
    }

    /** Differs if any value does, in a class, a type, an order or the identity of its objects. */
    public static function digest(array $values): string
    {
        return hash('xxh128', serialize(array_values($values)));
    }

    /** A batch loader for keys such as 'row_17'. */
    public static function load(array $keys): array
    {
        $rows = [];
        foreach ($keys as $key) {
            $rows[$key] = self::row((int) substr($key, 4));
        }
        return $rows;
    }

    /** @return Generator<string> */
    public static function rowKeys(int $count): Generator
    {
        for ($id = 1; $id <= $count; $id++) {
            yield "row_{$id}";
        }
    }
}
