// A bundle in parts loses the names of a CommonJS package that is itself loaded with `import()`.
export { MqttClient } from 'mqtt';
