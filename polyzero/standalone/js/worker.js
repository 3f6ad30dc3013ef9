// The worker's side of loader.js. Its first message is the program's data, and each later one a call.

onmessage = ({ data }) => {
  const call = start(program, new Uint8Array(data));
  onmessage = ({ data: [method, given] }) => postMessage(call(method, given));
};
