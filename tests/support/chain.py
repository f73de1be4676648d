"""A local EVM with a dollar token at USDC's address, and the x402 package's own facilitator on it."""

import json
import time

import vyper
from eth_account import Account
from eth_tester import EthereumTester, PyEVMBackend
from web3 import EthereumTesterProvider, Web3
from x402 import x402FacilitatorSync
from x402.mechanisms.evm.exact import ExactEvmFacilitatorScheme
from x402.mechanisms.evm.signers import FacilitatorWeb3Signer
from x402.schemas import PaymentPayload, PaymentRequirements

from tests.support.site import Reply, Site

NETWORK, CHAIN_ID = "eip155:84532", 84532
USDC = "0x036CbD53842c5426634e7929541eC2318f3dCF7e"
TOKEN = """
event Transfer:
    sender: indexed(address)
    receiver: indexed(address)
    amount: uint256

balanceOf: public(HashMap[address, uint256])
authorizationState: public(HashMap[address, HashMap[bytes32, bool]])

@external
def mint(owner: address, amount: uint256):
    self.balanceOf[owner] += amount

@external
def transferWithAuthorization(payer: address, payee: address, amount: uint256, after: uint256,
        before: uint256, nonce: bytes32, v: uint8, r: bytes32, s: bytes32):
    domain: bytes32 = keccak256(abi_encode(
        keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
        keccak256("USDC"), keccak256("2"), chain.id, self))
    terms: bytes32 = keccak256(abi_encode(
        keccak256("TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"),
        payer, payee, amount, after, before, nonce))
    assert ecrecover(keccak256(concat(b"\\x19\\x01", domain, terms)), v, r, s) == payer
    assert after < block.timestamp and block.timestamp < before
    assert not self.authorizationState[payer][nonce]
    self.authorizationState[payer][nonce] = True
    self.balanceOf[payer] -= amount
    self.balanceOf[payee] += amount
    log Transfer(sender=payer, receiver=payee, amount=amount)
"""


class Chain(Site):
    def __init__(self):
        super().__init__()
        compiled = vyper.compile_code(TOKEN, output_formats=["abi", "bytecode_runtime"])
        state = PyEVMBackend.generate_genesis_state()
        code = bytes.fromhex(compiled["bytecode_runtime"][2:])
        state[bytes.fromhex(USDC[2:])] = {"balance": 0, "nonce": 1, "code": code, "storage": {}}
        backend = PyEVMBackend(
            PyEVMBackend.generate_genesis_params({"timestamp": int(time.time()) - 5}), state
        )
        type(backend.chain).chain_id = backend.chain.chain_id = CHAIN_ID
        web3 = Web3(EthereumTesterProvider(EthereumTester(backend)))
        self.token = web3.eth.contract(USDC, abi=compiled["abi"]).functions
        # The signer's own connection is never used: it is given the local chain in its place.
        signer = FacilitatorWeb3Signer(backend.account_keys[0].to_hex(), self.origin)
        signer._w3, signer._chain_id = web3, CHAIN_ID
        facilitator = x402FacilitatorSync().register([NETWORK], ExactEvmFacilitatorScheme(signer))

        def route(call):
            def answer(request):
                body = json.loads(request.body or "{}")
                parts = (
                    kind.model_validate(body[name])
                    for kind, name in (
                        (PaymentPayload, "paymentPayload"),
                        (PaymentRequirements, "paymentRequirements"),
                    )
                    if body
                )
                return Reply(
                    call(*parts).model_dump_json(by_alias=True, exclude_none=True),
                    "application/json",
                )

            return answer

        self.routes = {
            "/supported": route(facilitator.get_supported),
            "/verify": route(facilitator.verify),
            "/settle": route(facilitator.settle),
        }

    def funded_account(self, amount):
        account = Account.create()
        self.token.mint(account.address, amount).transact()
        return account
