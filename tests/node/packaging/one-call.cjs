const { createFetch, outcome } = require("holdoff");

createFetch()(`${process.argv[2]}/v1/account`, { headers: { Authorization: "Bearer another" } }).then((response) => {
  console.log(outcome(response).ok);
});
