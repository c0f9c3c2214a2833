/**
 * A result remembers the aggregate that made it, and what its values were called then. While that aggregate feeds the
 * place where the result lies, it shows them by the names of today.
 */
export function withTodaysNames(item, { feeder }) {
  const { names, data } = item;
  if (!names || names.maker !== feeder) {
    return item;
  }
  const today = feeder.settings.values;
  const values = names.values.map((value) => today.find(({ uid }) => uid === value.uid) ?? value);
  const renamed = names.values.flatMap(({ name }, index) =>
    name === values[index].name ? [] : [[name, values[index].name]]
  );
  const others = Object.entries(data).filter(([field]) => renamed.every(([former]) => former !== field));
  return {
    ...item,
    data: Object.fromEntries([...others, ...renamed.map(([former, name]) => [name, data[former]])]),
    names: { maker: feeder, values },
  };
}
