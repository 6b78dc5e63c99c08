use crate::{GET, POST, read, target};

fn scope(call: &str, headers: &str, body: &str) -> u64 {
    let mut target = target(call, headers);
    target.read_body(body);
    target.scope.unwrap_or_else(|| panic!("{call} has no scope"))
}

#[test]
fn ids_are_collapsed_and_words_are_kept() {
    for (path, route) in [
        ("", "/"),
        ("/v1/payment_intents/pi_3MtwBwLkdIwHu7ix28a3tqPa/confirm?x=1#y", "/v1/payment_intents/:id/confirm"),
        ("/api/chat.postMessage", "/api/chat.postMessage"),
        ("/users/42/", "/users/:id"),
        ("/users/ann@example.com", "/users/:id"),
        ("/adresser/Rådhuspladsen 1", "/adresser/:id"),
        ("/hooks/correct-horse", "/hooks/:id"),
    ] {
        assert_eq!(target(&format!("GET https://api.example.com{path}"), "").path, route);
    }
}

#[test]
fn an_origin_has_one_spelling_and_no_user() {
    for url in ["https://API.Example.com:443/a", "HTTPS://ann:pw@api.example.com", " https://api.example.com?x"] {
        assert_eq!(&*target(&format!("GET {url}"), "").origin, "https://api.example.com");
    }
    assert_eq!(&*target("GET http://[::1]:8080/a", "").origin, "http://[::1]:8080");
}

#[test]
fn a_url_that_does_not_parse_shows_none_of_its_text() {
    for url in ["https://ann:pass/word@api.example.com/items", "api.example.com/v1/items/all", ""] {
        let target = target(&format!("GET {url}"), "");
        assert!(target.origin.starts_with("opaque:") && target.path == "/", "{target:?}");
    }
    assert_eq!(format!("{:?}", target("GET /v1/users/7/keys?x=1", "")), "GET relative:/v1/users/:id/keys");
}

#[test]
fn the_account_follows_the_credential_and_nothing_else() {
    let account = |query, headers| target(&format!("{GET}?{query}"), headers).account;
    assert_ne!(account("", "Authorization: Bearer a"), account("", "Authorization: Bearer b"));
    assert_ne!(account("api_key=a", ""), account("api_key=b", ""));
    assert_eq!(account("api_key=a&page_token=1", ""), account("page_token=2&api_key=a", ""));
    assert_eq!(account("", "X-Api-Key: a\nIdempotency-Key: 1"), account("key=b", "idempotency-key: 2\nx-api-key: a"));
    let signed = |day, signature| {
        let header = format!("Authorization: AWS4-HMAC-SHA256 Credential=AKID/{day}/s3, Signature={signature}");
        target(GET, &header).account
    };
    assert_eq!(signed("20270102", "aa"), signed("20270103", "bb"));
}

#[test]
fn only_a_key_with_a_value_makes_a_post_safe() {
    assert!(target(POST, "Idempotency-Key: 1").repeatable && target(POST, "X-Idempotency-Key: 1").repeatable);
    assert!(!target(POST, "Idempotency-Key: ").repeatable && !target(POST, "X-Request-Id: 1").repeatable);
}

#[test]
fn a_code_that_repeats_the_credential_is_not_reported() {
    let target = target(GET, "Authorization: Basic YW5uOmh1bnRlcnR3bw==");
    assert_eq!(read(&target, 401, "", r#"{"code":"bad_password:huntertwo"}"#).code, None);
    assert_eq!(read(&target, 401, "", r#"{"code":"bad_password"}"#).code.as_deref(), Some("bad_password"));
}

#[test]
fn built_in_profiles_scope_limits_as_their_providers_do() {
    let github = |call: &str| scope(&call.replace(' ', " https://api.github.com"), "", "");
    assert_eq!(github("GET /user"), github("POST /repos/a/b/issues"));
    let resources = ["GET /user", "GET /search/issues", "GET /search/code", "POST /graphql"].map(github);
    assert!(resources.iter().enumerate().all(|(at, one)| !resources[..at].contains(one)));

    for call in ["POST https://api.openai.com/v1/responses", "POST https://api.anthropic.com/v1/messages"] {
        let model = |model, input| scope(call, "", &format!(r#"{{"input":"{input}","model":"{model}"}}"#));
        assert_eq!(model("a", "x"), model("a", "y"));
        assert_ne!(model("a", "x"), model("b", "x"));
    }

    let post = |channel| scope("POST https://slack.com/api/chat.postMessage", "", &format!("channel={channel}"));
    assert_ne!(post("C1"), post("C2"));

    let dynamo = |operation| scope("POST https://dynamodb.us-east-1.amazonaws.com/", operation, "");
    assert_ne!(dynamo("X-Amz-Target: GetItem"), dynamo("X-Amz-Target: PutItem"));

    for (base, one, same, other) in [
        ("GET https://api.stripe.com/v1", "/customers/cus_1A", "/customers/cus_2B", "/charges/ch_1A"),
        ("GET https://discord.com/api/v10/channels", "/1/messages/5", "/1/messages/6", "/2/messages/5"),
        ("GET https://slack.com/api", "/users.list?cursor=1", "/users.list?cursor=2", "/users.info"),
        ("POST https://a.myshopify.com/admin/api/2027-01", "/orders.json", "/products.json", "/graphql.json"),
        ("GET https://www.googleapis.com", "/drive/v3/files", "/drive/v3/about", "/youtube/v3/search"),
        ("POST https://generativelanguage.googleapis.com/v1/models", "/a:generate", "/a:stream", "/b:generate"),
    ] {
        let [one, same, other] = [one, same, other].map(|path| scope(&format!("{base}{path}"), "", ""));
        assert!(one == same && one != other, "{base}");
    }
}

#[test]
fn a_host_that_only_looks_like_a_providers_gets_the_generic_profile() {
    for host in ["api.github.com.example.com", "notdiscord.com", "api.github.com@example.com"] {
        assert_eq!(target(&format!("GET https://{host}/"), "").profile.name, "generic");
    }
    assert_eq!(target("GET https://API.GitHub.com./", "").profile.name, "github");
}
